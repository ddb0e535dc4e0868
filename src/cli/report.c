/* The command `report`: one page that shows whether a run went well. */
#include "report/report.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/report_field.h"
#include "cli/run_output.h"
#include "io/try.h"

#include <errno.h>
#include <string.h>

static vf_status write_page(const cli_run_output *job, const cli_report_field *field)
{
    const vf_report_request request = {.run = &job->run,
                                       .view = job->view,
                                       .first = job->first,
                                       .end = job->end,
                                       .field = field->found ? &field->source : NULL,
                                       .field_note = field->note,
                                       .check_for_stop = cli_check_for_stop};
    FILE *page = fopen(job->output.temporary, "we");
    const vf_status status = page ? vf_report_write(&request, page) : VF_OK;
    const bool written = page && !ferror(page);
    if ((page && fclose(page) == 0 && written) || status != VF_OK)
        return status;
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", job->output.path, strerror(errno));
}

static vf_status report_run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    cli_run_output job;
    cli_report_field field = {0};
    const char *path = NULL;
    TRY(cli_required(arguments, "output", &path));
    const char *ending = strrchr(path, '.');
    if (!ending || (strcasecmp(ending, ".html") != 0 && strcasecmp(ending, ".htm") != 0))
        return vf_fail(VF_ERROR_INPUT, "a browser knows a page by the ending .html, which %s lacks",
                       path);
    vf_status status = cli_run_output_begin(arguments, &job);
    if (status == VF_OK)
        status = cli_report_field_open(arguments, &job, &field);
    if (status == VF_OK && field.note)
        cli_say(exchange, "%s", field.note);
    if (status == VF_OK)
        status = write_page(&job, &field);
    cli_report_field_close(&field);
    return cli_run_output_finish(&job, status);
}

static const cli_option options[] = {
    {"output", "PAGE.html", "the page to write", .letter = 'o'},
    CLI_OPTION_OVERWRITE,
    CLI_OPTION_FRAMES,
    {.name = "no-field", .help = "leave out the field, and do not look for it"},
    {0}};

const cli_command cli_report_command = {
    .name = "report",
    .usage = "RUN.h5 [INPUT]... -o PAGE.html [OPTION]...",
    .summary = "Write one page that shows whether the threshold and tracking were right",
    .details = "The page needs no network. It shows the field behind the droplets if the run's\n"
               "inputs are still in place and untouched, or if INPUT names them.",
    .options = options,
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .run = report_run};
