/* Checks that a field is the run's, and samples it. */
#include "cli/report_field.h"

#include "io/try.h"
#include "io/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const vf_report_sites *sites;
    int64_t first_row;
    double *values;
} sampling;

static vf_status sample_block(void *state, const cli_block *block)
{
    const sampling *self = state;
    const vf_report_sites *sites = self->sites;
    for (int64_t i = 0; i < block->rows; i++) {
        const int64_t row = block->first_row + i - self->first_row;
        double *to = self->values + row / sites->stride * sites->count[0];
        for (int64_t x = 0; row % sites->stride == 0 && x < sites->count[0]; x++) {
            const int64_t site = i * block->width + sites->low[0] + x * sites->stride;
            vf_widen(block->type, block->values, site, 1, &to[x]);
            to[x] = !block->fluid || block->fluid[site] ? to[x] : NAN;
        }
    }
    return VF_OK;
}

static vf_status sample(void *state, int64_t frame, const vf_report_sites *sites, double *values)
{
    cli_report_field *self = state;
    cli_field *field = &self->field;
    TRY(vf_series_seek(&field->series, frame * self->inputs.every, NULL));
    field->first_row = sites->low[2] * field->series.size[1] + sites->low[1];
    field->rows = (sites->count[1] - 1) * sites->stride + 1;
    return cli_field_scan(field, CLI_READ_VALUES | CLI_READ_FLUID, sample_block,
                          &(sampling){sites, field->first_row, values});
}

static vf_status check_time(cli_report_field *self, const cli_run_output *job, int64_t frame)
{
    vf_view_frame loaded;
    double time = 0;
    TRY(vf_view_load(job->view, frame, &loaded));
    TRY(vf_series_seek(&self->field.series, frame * self->inputs.every, &time));
    time *= cli_run_number(&self->inputs, "dt", 1);
    if (time == loaded.time || cli_run_text(&self->inputs, "times"))
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "frame %" PRId64 " has the time %g there, but %g in the run",
                   frame, time, loaded.time);
}

static vf_status open_field(cli_report_field *self, const cli_run_output *job)
{
    const vf_series *series = &self->field.series;
    const cli_run_inputs *inputs = &self->inputs;
    TRY(cli_field_open(&inputs->arguments, vf_exchange_alone(), 0, &self->field));
    TRY(cli_field_prepare(&self->field, 1));
    const int64_t needed = (job->end - 1) * inputs->every + 1;
    if (series->files.frames < needed)
        return vf_fail(VF_ERROR_INPUT, "it has %" PRId64 " frames, but the run read %" PRId64,
                       series->files.frames, needed);
    TRY(check_time(self, job, job->first));
    TRY(check_time(self, job, job->end - 1));
    self->source = (vf_report_field){.state = self,
                                     .sample = sample,
                                     .size = {series->size[0], series->size[1], series->size[2]},
                                     .threshold = cli_run_number(inputs, "threshold", 0),
                                     .below = cli_run_number(inputs, "below", 0) != 0,
                                     .segmented = cli_run_number(inputs, "labels", 0) != 0 ||
                                                  cli_run_text(inputs, "phase")};
    return VF_OK;
}

vf_status cli_report_field_open(const cli_arguments *arguments, const cli_run_output *job,
                                cli_report_field *self)
{
    const bool named = arguments->operand_count > 1;
    if (vf_view_describe(job->view).points || cli_given(arguments, "no-field"))
        return named ? vf_fail(VF_ERROR_INPUT, "INPUT names the field to show, but %s",
                               cli_given(arguments, "no-field") ? "--no-field is given"
                                                                : "the run is of points")
                     : VF_OK;
    cli_run_inputs *inputs = &self->inputs;
    TRY(cli_run_inputs_open(&job->run, inputs));
    if (named) {
        inputs->arguments.operands = arguments->operands + 1;
        inputs->arguments.operand_count = arguments->operand_count - 1;
        const vf_status status = open_field(self, job);
        if (status != VF_OK)
            return vf_fail(status, "the field does not suit %s: %s", job->run.path,
                           vf_error_message());
    }
    self->found = named || (cli_run_inputs_find(inputs) && cli_run_inputs_untouched(inputs) &&
                            open_field(self, job) == VF_OK);
    if (!self->found)
        self->note = "the field is not shown, since the run's inputs are not found as they were; "
                     "name them after the run to show it";
    else if (cli_run_text(inputs, "mask") && !self->field.has_mask)
        self->note = "the run's mask is not found, so solid sites are shown as if they were fluid";
    return vf_output_check(job->output.path, true, inputs->arguments.operands,
                           inputs->arguments.operand_count);
}

void cli_report_field_close(cli_report_field *self)
{
    cli_field_close(&self->field);
    cli_run_inputs_close(&self->inputs);
}
