/* Reads the first file as a run, as `info` and `export` do. */
#include "bundle.h"

#include "io/run_reader.h"
#include "io/source.h"
#include "io/try.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 64 };

static void check_attribute(void *unused, const char *name, const char *value)
{
    (void)unused;
    if (strlen(name) + strlen(value) == 0)
        abort();
}

static vf_status read_tables(const vf_run *run)
{
    static char names[VF_RUN_CODES][VF_RUN_NAME_BYTES];
    TRY(vf_run_list_attributes(run, "/", check_attribute, NULL));
    TRY(vf_run_list_attributes(run, "settings", check_attribute, NULL));
    for (int index = 0; index < VF_RUN_TABLES; index++) {
        const vf_run_table *table = &run->tables[index];
        int64_t row = 0, values[ROWS];
        if (table->rows == 0)
            continue;
        (void)vf_run_find_frame(run, index, 1, &row);
        if (row < 0 || row > table->rows)
            abort();
        for (int column = 0; column < table->column_count; column++) {
            TRY(vf_run_read(run, index, column, 0, vf_least(ROWS, table->rows), values));
            TRY(vf_run_code_names(run, index, column, names));
        }
    }
    return VF_OK;
}

static bool use_run(bundle *files)
{
    if (!vf_is_run(files->paths[0]))
        return false;
    vf_run run;
    const bool read = vf_run_open(files->paths[0], &run) == VF_OK && read_tables(&run) == VF_OK;
    vf_run_close(&run);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle(data, size, use_run);
    return 0;
}
