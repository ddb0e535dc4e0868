/* What the commands say about a run that they read. */
#include "cli/run_info.h"

#include "cli/messages.h"
#include "io/try.h"

#include <inttypes.h>
#include <string.h>

static void print_attribute(void *unused, const char *name, const char *value)
{
    (void)unused;
    if (*value && strcmp(name, VF_STAMPS_ATTRIBUTE) != 0)
        cli_print_fact(name, "%s", value);
}

static vf_status print_run(const vf_run *run)
{
    cli_print_fact("file", "%s", run->path);
    if (run->unfinished)
        cli_print_fact("state", "unfinished, in %" PRId64 " part%s", run->chain->count,
                       run->chain->count == 1 ? "" : "s");
    else
        cli_note_if_unfinished(run);
    TRY(vf_run_list_attributes(run, "/", print_attribute, NULL));
    TRY(vf_run_list_attributes(run, "settings", print_attribute, NULL));
    for (int index = 0; index < VF_RUN_TABLES; index++) {
        const vf_run_table *table = &run->tables[index];
        char names[VF_RUN_COLUMNS * (VF_RUN_NAME_BYTES + 1)] = "", *end = names;
        for (int column = 0; column < table->column_count; column++)
            end = stpcpy(stpcpy(end, column ? "," : ""), table->columns[column].name);
        cli_print_fact(vf_run_table_name(index), "%" PRId64 " rows of %s", table->rows, names);
    }
    return VF_OK;
}

vf_status cli_print_run(const char *path)
{
    vf_run run;
    vf_status status = vf_run_open(path, &run);
    if (status == VF_OK)
        status = print_run(&run);
    vf_run_close(&run);
    return status;
}

void cli_note_if_unfinished(const vf_run *run)
{
    if (run->unfinished)
        cli_say(vf_exchange_alone(), "%s is unfinished; reading its frames 0 to %" PRId64,
                run->path, run->tables[0].rows - 1);
    if (run->superseded)
        cli_say(vf_exchange_alone(),
                "reading the finished %s; name %s to read the unfinished run that is to replace it",
                run->path, run->chain->folder);
}
