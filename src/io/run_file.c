/* Writes values into a run file that has been laid out. */
#include "io/run_file.h"

vf_status vf_run_file_open(const vf_exchange *exchange, const char *path,
                           const vf_run_table tables[VF_RUN_TABLES], const vf_run_layout *layout,
                           vf_run_file *file)
{
    *file = (vf_run_file){.exchange = exchange, .tables = tables, .layout = layout};
    if (exchange->size > 1)
        return vf_shared_file_open(exchange, path, &file->shared);
    return vf_write_queue_open(path, path, &file->queue);
}

void vf_run_file_write(vf_run_file *file, int table, int column, const vf_row_range *ranges,
                       int count, const void *values)
{
    const int64_t offset = file->layout->offsets[table][column];
    const size_t size = vf_type_size(file->tables[table].columns[column].type);
    const char *next = values;
    for (int i = 0; i < count && file->status == VF_OK; i++) {
        const size_t bytes = (size_t)ranges[i].count * size;
        const int64_t at = offset + ranges[i].first * (int64_t)size;
        file->status = file->shared ? vf_shared_file_write(file->shared, next, bytes, at)
                                    : vf_write_queue_add(&file->queue, next, bytes, at);
        next += bytes;
    }
}

vf_status vf_run_file_close(vf_run_file *file, vf_status status)
{
    if (status != VF_OK)
        file->status = status;
    if (file->shared) {
        status = vf_shared_file_close(file->shared);
        file->status = file->status == VF_OK ? status : file->status;
    } else {
        file->status = vf_write_queue_close(&file->queue, file->status);
    }
    return vf_agree(file->exchange, file->status);
}
