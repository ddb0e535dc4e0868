/* The other fields whose means over the droplets are wanted. */
#ifndef VF_CLI_FIELD_SAMPLES_H
#define VF_CLI_FIELD_SAMPLES_H

#include "cli/field.h"
#include "cli/sample_requests.h"
#include "io/run.h"

typedef struct {
    const cli_sample_request *request;
    char name[VF_SAMPLE_NAME_BYTES];
    vf_series series;
} cli_sample;

typedef struct {
    cli_field *field;
    cli_sample_requests requests;
    cli_matches matches[VF_MAX_SAMPLES]; /* of each request */
    int count;
    cli_sample columns[VF_MAX_SAMPLES];
    char typed[VF_MAX_SAMPLES * PATH_MAX], names[VF_MAX_SAMPLES * VF_SAMPLE_NAME_BYTES]; /* lists */
} cli_samples;

/** `samples` starts as zeros and must not move. Close it even after a failure. Collective. */
vf_status cli_samples_open(const cli_arguments *arguments, cli_field *field, cli_samples *samples);
void cli_samples_close(cli_samples *samples);

/** Catches up with the field's new files. Collective. */
vf_status cli_samples_extend(cli_samples *samples);
/** Drops the files that the field has taken back. */
void cli_samples_retract(cli_samples *samples);

/** Adds the columns to the tracker's latest frame. Collective. */
vf_status cli_samples_measure(cli_samples *samples, vf_tracker *tracker, int64_t position);

void cli_describe_samples(const cli_samples *samples, vf_run_header *header);

#endif
