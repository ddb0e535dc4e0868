/* The offset of a Lees-Edwards seam in each frame of a field. */
#ifndef VF_CLI_FIELD_SHEAR_H
#define VF_CLI_FIELD_SHEAR_H

#include "cli/frame_list.h"
#include "io/run.h"
#include "io/series.h"

/* clang-format off */
#define CLI_SHEAR_OPTIONS \
    {"shear-rate", "R", "the image above is offset by R * time * the period of y", \
     .heading = "Lees-Edwards shear"}, \
    {"shear-offset", "D", .help = "its offset at time 0, in sites"}, \
    {"shear-offsets", "FILE", .help = "take the offsets from a table, one for each frame"}, \
    {"shear-plane", "xy|xz|yz", .help = "the axes of the flow and of its gradient (default xy)"}
/* clang-format on */

typedef struct {
    bool sheared;       /* by the options */
    int plane;          /* xy, xz or yz */
    double rate, start; /* as given */
    double speed;       /* sites in a unit of time */
    double period;      /* of the flow's axis, in sites */
    cli_frame_list offsets;
} cli_shear;

/** Then cover `offsets`. `config` has the field's grid and periodic axes. */
vf_status cli_parse_shear(const cli_arguments *arguments, const vf_tracker_config *config,
                          cli_shear *shear);

/** Whether any frame may have an offset: by the options, or by the tilt of a box of particles. */
bool cli_may_be_sheared(const cli_shear *shear, const vf_series *series);

/** The offsets xy, xz and yz of the series' current frame. Not collective. */
vf_status cli_shear_offsets(const cli_shear *shear, const vf_series *series, int64_t position,
                            double time, double offsets[3]);

/** Refuses tracked frames that are so far apart in time that the seam's move is in doubt. */
vf_status cli_check_shear_step(const cli_shear *shear, double interval);

void cli_describe_shear(const cli_shear *shear, vf_run_header *header);

#endif
