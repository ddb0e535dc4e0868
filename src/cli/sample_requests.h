/* What --sample asks for. */
#ifndef VF_CLI_SAMPLE_REQUESTS_H
#define VF_CLI_SAMPLE_REQUESTS_H

#include "cli/options.h"
#include "io/file_list.h"

#include <glob.h>
#include <limits.h>

/* clang-format off */
#define CLI_OPTION_SAMPLE \
    {"sample", "[NAME=][FILES:]ARRAY[:C]", \
     "add another field's mean over each droplet; repeat it, or give a list", \
     .heading = "Measuring", .repeatable = true}
/* clang-format on */

typedef struct {
    char typed[PATH_MAX];
    char parts[PATH_MAX]; /* the same, cut into the texts below, each of which may be NULL */
    const char *name, *pattern, *array, *component;
} cli_sample_request;

typedef struct {
    int count;
    cli_sample_request items[VF_MAX_SAMPLES];
} cli_sample_requests;

vf_status cli_parse_samples(const cli_arguments *arguments, cli_sample_requests *requests);

/** The column's name, of letters, digits and underscores, for one of an array's components. */
void cli_name_sample(const cli_sample_request *request, int component, int components,
                     char name[VF_SAMPLE_NAME_BYTES]);

typedef struct {
    glob_t found;
    vf_file_list list;
} cli_matches;

/** The files that a name or a pattern of the shell stands for, in natural order. Fails if there is
 *  none. Close the matches even then. */
vf_status cli_match_files(const char *pattern, cli_matches *matches);
void cli_matches_close(cli_matches *matches);

#endif
