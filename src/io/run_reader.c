/* Reads the tables of a run, across its files. */
#include "io/run_reader.h"

#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool vf_is_run(const char *path)
{
    if (vf_piece_is_marked(path))
        return true;
    vf_run_chain *chain = calloc(1, sizeof *chain);
    const bool has_parts = chain && vf_chain_name(chain, path) == VF_OK &&
                           (chain->prefers_parts || access(path, F_OK) != 0) &&
                           access(chain->folder, F_OK) == 0;
    free(chain);
    /* The parts may have been joined since the first look. */
    return has_parts || vf_piece_is_marked(path);
}

vf_status vf_run_open(const char *path, vf_run *run)
{
    *run = (vf_run){.path = path, .chain = calloc(1, sizeof *run->chain)};
    vf_run_chain *chain = run->chain;
    if (!chain)
        return vf_out_of_memory();
    TRY(vf_chain_name(chain, path));
    TRY(vf_chain_find(chain));
    vf_run_piece *last = NULL;
    const vf_chain_link *link = NULL;
    TRY(vf_chain_open_at(chain, 0, INT64_MAX, &last, &link));
    TRY(vf_chain_blame(chain, link, vf_piece_list(last, run->tables)));
    for (int table = 0; table < VF_RUN_TABLES; table++)
        run->tables[table].rows = link[1].first_rows[table];
    H5Iinc_ref(run->file = last->file);
    run->version = last->version;
    run->unfinished = !chain->from_finished || chain->count > 1;
    run->superseded = chain->passed_over_parts;
    return VF_OK;
}

void vf_run_close(vf_run *run)
{
    vf_hdf5_release(run->file);
    if (run->chain)
        vf_chain_close(run->chain);
    free(run->chain);
}

int vf_run_find_column(const vf_run *run, int table, const char *name)
{
    int place = run->tables[table].column_count - 1;
    while (place >= 0 && strcmp(run->tables[table].columns[place].name, name) != 0)
        place--;
    return place;
}

vf_status vf_run_read(const vf_run *run, int table, int column, int64_t first, int64_t count,
                      void *values)
{
    const vf_run_column *wanted = &run->tables[table].columns[column];
    if (count > 0 && (first < 0 || count > run->tables[table].rows - first))
        return vf_fail(VF_ERROR_INPUT, "%s: the table '%s' has only %" PRId64 " rows", run->path,
                       vf_run_table_name(table), run->tables[table].rows);
    for (int64_t done = 0, rows = 0; done < count; done += rows) {
        vf_run_piece *piece = NULL;
        const vf_chain_link *link = NULL;
        const int64_t row = first + done;
        TRY(vf_chain_open_at(run->chain, table, row, &piece, &link));
        rows = vf_least(count - done, link[1].first_rows[table] - row);
        TRY(vf_chain_blame(run->chain, link,
                           vf_piece_read(piece, table, column, wanted,
                                         row - link->first_rows[table], rows,
                                         (char *)values + done * vf_type_size(wanted->type))));
    }
    return VF_OK;
}

int64_t vf_run_stretch(const vf_run *run, int table, int64_t first)
{
    const vf_chain_link *next = &run->chain->links[vf_chain_place(run->chain, table, first) + 1];
    return vf_least(next->first_rows[table], run->tables[table].rows) - first;
}

vf_status vf_run_find_frame(const vf_run *run, int table, int64_t frame, int64_t *row)
{
    vf_run_piece *piece = NULL;
    const vf_chain_link *link = NULL;
    const int64_t frame_row = vf_most(frame, 0) - run->chain->first_frame;
    TRY(vf_chain_open_at(run->chain, 0, frame_row, &piece, &link));
    const int64_t first = link->first_rows[table], rows = link[1].first_rows[table] - first;
    TRY(vf_chain_blame(run->chain, link, vf_piece_find_frame(piece, table, rows, frame, row)));
    *row = vf_least(first + *row, run->tables[table].rows);
    return VF_OK;
}

vf_status vf_run_code_names(const vf_run *run, int table, int column,
                            char names[VF_RUN_CODES][VF_RUN_NAME_BYTES])
{
    char path[2 * VF_RUN_NAME_BYTES];
    const char *column_name = run->tables[table].columns[column].name;
    (void)snprintf(path, sizeof path, "%s/%s", vf_run_table_name(table), column_name);
    const hid_t dataset = H5Dopen2(run->file, path, H5P_DEFAULT), type = H5Dget_type(dataset);
    const bool coded = H5Tget_class(type) == H5T_ENUM && H5Tget_size(type) == 1;
    const int count = coded ? H5Tget_nmembers(type) : 0;
    bool sound = true;
    for (int i = 0; sound && i < count; i++) {
        uint8_t code = 0;
        char *name = H5Tget_member_name(type, (unsigned)i);
        sound =
            name && vf_is_plain_name(name) && H5Tget_member_value(type, (unsigned)i, &code) >= 0;
        if (sound)
            (void)snprintf(names[code], VF_RUN_NAME_BYTES, "%s", name);
        H5free_memory(name);
    }
    vf_hdf5_release(type);
    vf_hdf5_release(dataset);
    return sound
               ? VF_OK
               : vf_fail(VF_ERROR_INPUT, "%s: the column '%s' is damaged", run->path, column_name);
}
