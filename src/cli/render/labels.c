/* A site is left out if the cube of 2 x 2 x 2 sites that ends at it holds another droplet. That
 * makes a film at least one site thick, whichever way it faces. */
#include "cli/render/labels.h"

#include "io/try.h"
#include "io/values.h"

#include <stdlib.h>

vf_status render_labels_open(const cli_field *field, render_labels *labels)
{
    const int64_t *size = field->series.size;
    labels->height = size[1];
    labels->kept = (size[2] > 1 ? size[1] : 0) + 2;
    labels->recent = calloc((size_t)(labels->kept * size[0]), sizeof(double));
    labels->flags = malloc((size_t)field->buffer_bytes);
    return labels->recent && labels->flags ? VF_OK : vf_out_of_memory();
}

void render_labels_close(render_labels *labels)
{
    free(labels->recent);
    free(labels->flags);
}

VF_WIDE_VECTORS static void part_from(const double *own, const double *other, int64_t width,
                                      uint8_t *restrict flags)
{
    flags[0] &= (other[0] == 0) | (other[0] == own[0]);
    for (int64_t x = 1; x < width; x++)
        flags[x] &= ((other[x] == 0) | (other[x] == own[x])) &
                    ((other[x - 1] == 0) | (other[x - 1] == own[x]));
}

const uint8_t *render_flag_labels(render_labels *labels, const cli_block *block)
{
    const int64_t width = block->width, height = labels->height;
    cli_flag_values(&(cli_value_set){0}, block->type, block->values, block->rows * width,
                    block->threads, labels->flags);
    for (int64_t done = 0; done < block->rows; done++) {
        const int64_t row = block->first_row + done;
        double *own = labels->recent + row % labels->kept * width;
        uint8_t *flags = labels->flags + done * width;
        vf_widen(block->type, block->values, done * width, width, own);
        for (int64_t x = 0; x < width; x++)
            own[x] = own[x] > 0 ? own[x] : 0;
        for (int64_t x = 0; block->fluid && x < width; x++)
            own[x] *= block->fluid[done * width + x];
        for (int down = 0; down <= (row >= height); down++)
            for (int back = 0; back <= (row % height > 0); back++)
                part_from(own, labels->recent + (row - down * height - back) % labels->kept * width,
                          width, flags);
    }
    return labels->flags;
}
