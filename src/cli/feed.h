/* What gives `track` its frames. The frame loop knows a kind of input only through this. */
#ifndef VF_CLI_FEED_H
#define VF_CLI_FEED_H

#include "cli/options.h"
#include "io/run.h"

enum { CLI_FEED_COLUMNS = 16 };

typedef struct cli_feed cli_feed;

/** Every call is collective and returns the same status on each rank. */
struct cli_feed {
    int64_t frames;     /* in the input; at least 1 */
    double cpu_seconds; /* a guess at the time of one frame on one core */
    bool has_ids;       /* droplets are followed by id, so that none can be lost track of */
    /* Further columns of the table `frames`, whose single values `step` keeps up to date. */
    int column_count;
    vf_column columns[CLI_FEED_COLUMNS];

    /** Makes the tracker, with the `measure_cells` of `config`. Adds the dimension and the
     *  settings of CLI_INPUT_OPTIONS to `header`. */
    vf_status (*start)(cli_feed *feed, vf_context *context, const vf_tracker_config *config,
                       vf_run_header *header, vf_tracker **tracker);
    /** Makes another tracker like that, which has seen no frame. */
    vf_status (*make_tracker)(cli_feed *feed, vf_tracker **tracker);
    /** Runs the input's frame number `position` through the tracker. Positions may come in any
     *  order, but rising ones are fastest. `time` is final: it has been scaled by --dt. */
    vf_status (*step)(cli_feed *feed, vf_tracker *tracker, int64_t position, double *time,
                      vf_frame *frame);
    /** Appends the frames of a file that has appeared since the feed was opened. If the file is
     *  not whole, or does not suit the others, it fails and changes nothing. `path` is borrowed. */
    vf_status (*extend)(cli_feed *feed, const char *path);
    /** The file that holds frame number `position`. Not collective. */
    const char *(*path_of)(const cli_feed *feed, int64_t position);
    /** The file that sampled column `column` takes that frame from; NULL past the last column. Not
     *  collective. May be NULL. */
    const char *(*sample_path_of)(const cli_feed *feed, int64_t position, int column);
    /** Warns if the first frame's droplets suggest a wrong option. May be NULL. */
    vf_status (*review)(cli_feed *feed, const vf_frame *frame, const vf_table *droplets);
    /** Completes the files that the feed writes, if `status` is VF_OK, which says that every
     *  frame has been tracked. Returns the first failure.
     */
    vf_status (*finish)(cli_feed *feed, vf_status status);
    /** Frees the feed. */
    void (*close)(cli_feed *feed);
};

/** Opens the operands as CLI_INPUT_OPTIONS say. `arguments` is borrowed. If `feed` is set, close
 *  it, even after a failure. Collective. */
vf_status cli_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                        cli_feed **feed);

/** vf_output_check against the operands and every file that an option reads. Not collective. */
vf_status cli_check_output(const cli_arguments *arguments, const char *path, bool overwrite);

/** The feed of fields. If `feed` is set, close it, even after a failure. */
vf_status cli_field_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                              cli_feed **feed);

#endif
