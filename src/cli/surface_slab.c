/* This rank's whole slab of a frame, in memory. */
#include "cli/surface_slab.h"

#include "io/try.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static vf_type type_of(const cli_field *field)
{
    return field->phase.count ? VF_UINT8 : field->series.source->type;
}

static size_t row_bytes(const cli_field *field)
{
    return (size_t)field->series.size[0] * vf_type_size(type_of(field));
}

vf_status cli_check_slab_fits(const cli_field *field)
{
    const double needed =
        (double)field->rows * (double)row_bytes(field) * field->exchange->node_size;
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    char size[VF_SHAPE_TEXT_BYTES];
    if (needed <= memory)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "%s: a grid of %s sites needs %.3g GB, but this machine has %.3g GB; %s, or use "
                   "more machines",
                   field->series.files.paths[0], vf_series_size_text(&field->series, size),
                   needed / 1e9, memory / 1e9,
                   field->series.options.particles ? "choose a wider spacing" : "give --crop");
}

static vf_status keep_block(void *end, const cli_block *block)
{
    *(char **)end = mempcpy(*(char **)end, block->values, (size_t)(block->rows * block->width));
    return VF_OK;
}

vf_status cli_read_slab(cli_field *field, cli_slab *slab)
{
    const size_t bytes = (size_t)field->rows * row_bytes(field);
    if (posix_memalign(&slab->memory, HUGE_PAGE, bytes + 1) != 0)
        return vf_fail(VF_ERROR_MEMORY, "too little memory for a grid that needs %.3g GB",
                       (double)bytes / 1e9);
    (void)madvise(slab->memory, bytes, MADV_HUGEPAGE);
    slab->rows = (vf_field){.data = slab->memory, .type = type_of(field)};
    if (field->phase.count)
        return cli_field_scan(field, CLI_READ_VALUES, keep_block, &(char *){slab->memory});
    return vf_series_read(&field->series, field->first_row, field->rows, slab->memory);
}
