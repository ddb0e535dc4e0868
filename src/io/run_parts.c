/* The folder of a run's parts, and the joining of them. */
#include "io/run_parts.h"

#include "io/run_reader.h"
#include "io/source.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_ROWS = 1 << 19 }; /* that a rank holds of one column while joining */

static vf_status part_path(const vf_run_parts *parts, int64_t part, char *path)
{
    return vf_format_path(path, "%s/%08" PRId64 ".h5", parts->folder, part);
}

static vf_status move(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        return vf_fail(VF_ERROR_IO, "cannot rename %s to %s: %s", from, to, strerror(errno));
    return VF_OK;
}

static bool has_part(const vf_run_parts *parts, int64_t part, char *path)
{
    return part_path(parts, part, path) == VF_OK && access(path, F_OK) == 0;
}

/* From the last one down, so that an interruption leaves no gap. */
static void remove_parts(const vf_run_parts *parts)
{
    char path[PATH_MAX];
    int64_t count = 0;
    while (has_part(parts, count, path))
        count++;
    while (count > 0 && has_part(parts, --count, path))
        unlink(path);
}

/* The folder goes only if nothing is left in it. */
static void release_folder(vf_run_parts *parts)
{
    if (parts->lock < 0)
        return;
    char lock[PATH_MAX];
    unlink(parts->draft);
    if (vf_format_path(lock, "%s/lock", parts->folder) == VF_OK)
        unlink(lock);
    close(parts->lock);
    parts->lock = -1;
    rmdir(parts->folder);
}

static vf_status claim_folder(vf_run_parts *parts)
{
    char path[PATH_MAX];
    TRY(vf_format_path(path, "%s/lock", parts->folder));
    const bool exists = mkdir(parts->folder, 0777) == 0 || errno == EEXIST;
    const int lock = exists ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock < 0)
        return vf_fail(VF_ERROR_IO, "cannot write in %s: %s", parts->folder, strerror(errno));
    /* Some network file systems have no locks, which is no reason to stop. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return vf_fail(VF_ERROR_INPUT, "another run is writing %s", parts->path);
    }
    parts->lock = lock;
    if (has_part(parts, 0, path) && !parts->overwrite)
        return vf_fail(VF_ERROR_INPUT, "%s holds an unfinished run; give --overwrite to replace it",
                       parts->folder);
    return VF_OK;
}

vf_status vf_run_parts_open(const vf_exchange *exchange, const char *path, bool overwrite,
                            vf_run_parts *parts)
{
    *parts = (vf_run_parts){.exchange = exchange, .path = path, .overwrite = overwrite, .lock = -1};
    TRY(vf_format_path(parts->folder, "%s.parts", path));
    TRY(vf_format_path(parts->draft, "%s/draft.tmp", parts->folder));
    const vf_status status = vf_agree(exchange, exchange->rank == 0 ? claim_folder(parts) : VF_OK);
    if (status != VF_OK)
        release_folder(parts);
    return status;
}

static vf_status rename_draft(const vf_run_parts *parts)
{
    char path[PATH_MAX];
    if (parts->count == 0)
        remove_parts(parts); /* of an earlier run, which stay until there is something newer */
    TRY(part_path(parts, parts->count, path));
    return move(parts->draft, path);
}

vf_status vf_run_parts_add(vf_run_parts *parts, const vf_run_table tables[VF_RUN_TABLES])
{
    TRY(vf_agree(parts->exchange, parts->exchange->rank == 0 ? rename_draft(parts) : VF_OK));
    parts->count++;
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        const int64_t before = parts->totals[table].rows;
        parts->totals[table] = tables[table];
        parts->totals[table].rows += before;
    }
    return VF_OK;
}

/* A rank that fails to read goes on writing, since the others wait for it. */
static vf_status copy_table(const vf_run *part, int table, int64_t offset, vf_run_file *file,
                            void *values)
{
    const vf_exchange *exchange = file->exchange;
    const int64_t rows = part->tables[table].rows, step = (int64_t)COPY_ROWS * exchange->size;
    vf_status status = VF_OK;
    for (int64_t at = 0; at < rows; at += step) {
        int64_t first = 0, count = 0;
        vf_even_slab(vf_least(step, rows - at), exchange->rank, exchange->size, &first, &count);
        vf_run_file_select(file, table, &(vf_row_range){offset + at + first, count}, 1);
        for (int column = 0; column < part->tables[table].column_count; column++) {
            if (status == VF_OK)
                status = vf_run_read(part, table, column, at + first, count, values);
            vf_run_file_write(file, column, values);
        }
    }
    return vf_agree(exchange, status == VF_OK ? file->status : VF_ERROR_IO);
}

static vf_status copy_part(const vf_run_parts *parts, int64_t index, int64_t *offsets,
                           vf_run_file *file, void *values)
{
    char path[PATH_MAX];
    vf_run part;
    TRY(part_path(parts, index, path));
    vf_status status =
        vf_agree(parts->exchange, vf_run_open(path, &part) == VF_OK ? VF_OK : VF_ERROR_IO);
    for (int table = 0; status == VF_OK && table < VF_RUN_TABLES; table++) {
        status = copy_table(&part, table, offsets[table], file, values);
        offsets[table] += part.tables[table].rows;
    }
    vf_run_close(&part);
    return status;
}

static vf_status join_into_draft(const vf_run_parts *parts, const vf_run_header *header)
{
    vf_run_file file;
    TRY(vf_run_file_create(parts->exchange, parts->draft, header, parts->totals, &file));
    int64_t offsets[VF_RUN_TABLES] = {0};
    void *values = calloc(COPY_ROWS, sizeof(int64_t));
    vf_status status = vf_agree(parts->exchange, values ? VF_OK : vf_out_of_memory());
    for (int64_t part = 0; status == VF_OK && part < parts->count; part++)
        status = copy_part(parts, part, offsets, &file, values);
    free(values);
    return vf_run_file_close(&file, status);
}

static vf_status publish(const vf_run_parts *parts, const vf_run_header *header)
{
    char only[PATH_MAX];
    vf_output output;
    TRY(part_path(parts, 0, only));
    if (parts->count > 1)
        TRY(join_into_draft(parts, header));
    TRY(vf_output_begin(parts->exchange, parts->path, parts->overwrite, &output));
    const char *whole = parts->count > 1 ? parts->draft : only;
    return vf_output_finish(&output, parts->exchange->rank ? VF_OK : move(whole, output.temporary));
}

vf_status vf_run_parts_close(vf_run_parts *parts, const vf_run_header *header, vf_status status)
{
    char path[PATH_MAX];
    if (status == VF_OK)
        status = publish(parts, header);
    if (status == VF_OK && parts->exchange->rank == 0)
        remove_parts(parts);
    if (status != VF_OK && parts->count > 0 && has_part(parts, 0, path))
        (void)vf_fail(status, "%s (frames 0 to %" PRId64 " are kept in %s)", vf_error_message(),
                      parts->totals[0].rows - 1, parts->folder);
    release_folder(parts);
    return status;
}
