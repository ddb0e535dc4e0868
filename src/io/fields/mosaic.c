/* Puts rows together from the pieces that they cross. */
#include "io/fields/mosaic.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Rows [y, y + rows) of the plane z. */
typedef struct {
    int64_t z, y, rows;
    char *values;
    char *covered; /* a byte for each site */
} band;

void vf_source_set_size(vf_source *source, const int64_t size[3])
{
    source->dim = source->axes = size[2] > 1 ? 3 : 2;
    for (int axis = 0; axis < source->axes; axis++)
        source->shape[source->axes - 1 - axis] = size[axis];
}

static int64_t length_along(const vf_source *source, int axis)
{
    return axis < source->axes ? source->shape[source->axes - 1 - axis] : 1;
}

vf_status vf_mosaic_add(vf_mosaic *mosaic, vf_site_box box, int64_t number)
{
    if (box.size[0] < 1 || box.size[1] < 1 || box.size[2] < 1)
        return VF_OK;
    vf_piece *pieces = vf_grow_list(mosaic->pieces, mosaic->count, sizeof *pieces);
    if (!pieces)
        return vf_out_of_memory();
    mosaic->pieces = pieces;
    pieces[mosaic->count++] = (vf_piece){.box = box, .number = number};
    return VF_OK;
}

static void close_piece(vf_piece *piece)
{
    vf_source_close(piece->source);
    piece->source = NULL;
}

void vf_mosaic_release(vf_mosaic *mosaic)
{
    for (int64_t i = 0; i < mosaic->count; i++)
        close_piece(&mosaic->pieces[i]);
    free(mosaic->pieces);
    free(mosaic->scratch);
}

static vf_status open_piece(vf_source *whole, vf_piece *piece)
{
    if (piece->source)
        return VF_OK;
    vf_status status = ((vf_mosaic *)whole->state)->open(whole, piece);
    for (int axis = 0; status == VF_OK && axis < 3; axis++)
        if (piece->source->type != whole->type ||
            length_along(piece->source, axis) != piece->box.size[axis])
            status = vf_name_part(piece->source,
                                  vf_fail(VF_ERROR_INPUT, "a piece has the wrong type or size"));
    if (status != VF_OK)
        close_piece(piece);
    return status;
}

/* `spare` holds the band's rows of any piece. */
static vf_status paste(vf_source *whole, vf_piece *piece, const band *to, char *spare)
{
    const int64_t *low = piece->box.low, *size = piece->box.size;
    const int64_t width = vf_source_width(whole), bytes = (int64_t)vf_type_size(whole->type);
    const int64_t x = vf_most(low[0], 0), columns = vf_least(low[0] + size[0], width) - x;
    const int64_t y = vf_most(low[1], to->y);
    const int64_t rows = vf_least(low[1] + size[1], to->y + to->rows) - y;
    const bool in_plane = to->z >= low[2] && to->z < low[2] + size[2];
    if (!in_plane || (rows < 1 && size[2] == 1))
        close_piece(piece);
    if (!in_plane || rows < 1 || columns < 1)
        return VF_OK;
    TRY(open_piece(whole, piece));
    const int64_t first = (to->z - low[2]) * size[1] + y - low[1], site = (y - to->y) * width + x;
    const bool direct = low[0] == 0 && size[0] == width;
    TRY(vf_read_part(whole, piece->source, first, rows,
                     direct ? to->values + site * bytes : spare));
    for (int64_t row = 0; row < rows; row++) {
        memset(to->covered + site + row * width, 1, (size_t)columns);
        if (!direct)
            memcpy(to->values + (site + row * width) * bytes,
                   spare + (row * size[0] + x - low[0]) * bytes, (size_t)(columns * bytes));
    }
    if (first + rows == size[1] * size[2])
        close_piece(piece);
    return VF_OK;
}

static vf_status reserve_scratch(const vf_source *source, vf_mosaic *mosaic, int64_t rows)
{
    int64_t spare = 0;
    for (const vf_piece *piece = mosaic->pieces; piece < mosaic->pieces + mosaic->count; piece++)
        spare = vf_most(spare, piece->box.size[0] * vf_least(rows, piece->box.size[1]));
    const int64_t bytes =
        spare * (int64_t)vf_type_size(source->type) + rows * vf_source_width(source);
    if (bytes > mosaic->scratch_bytes) {
        free(mosaic->scratch);
        mosaic->scratch = malloc((size_t)bytes);
        mosaic->scratch_bytes = mosaic->scratch ? bytes : 0;
    }
    return mosaic->scratch ? VF_OK : vf_out_of_memory();
}

static vf_status fill_band(vf_source *source, band *to)
{
    vf_mosaic *mosaic = source->state;
    const int64_t width = vf_source_width(source), sites = to->rows * width;
    to->covered = mosaic->scratch + mosaic->scratch_bytes - sites;
    memset(to->covered, 0, (size_t)sites);
    for (int64_t i = 0; i < mosaic->count; i++)
        TRY(paste(source, &mosaic->pieces[i], to, mosaic->scratch));
    const char *hole = memchr(to->covered, 0, (size_t)sites);
    if (hole)
        return vf_fail(VF_ERROR_INPUT,
                       "no piece holds the site (%" PRId64 ", %" PRId64 ", %" PRId64 ")",
                       (hole - to->covered) % width, to->y + (hole - to->covered) / width, to->z);
    return VF_OK;
}

static vf_status read_mosaic(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const int64_t height = length_along(source, 1);
    TRY(reserve_scratch(source, source->state, vf_least(rows, height)));
    band to = {0};
    for (int64_t done = 0; done < rows; done += to.rows) {
        to = (band){.z = (first_row + done) / height,
                    .y = (first_row + done) % height,
                    .values = (char *)values + done * vf_source_row_bytes(source)};
        to.rows = vf_least(rows - done, height - to.y);
        TRY(fill_band(source, &to));
    }
    return VF_OK;
}

static vf_status read_only_piece(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    vf_piece *piece = ((vf_mosaic *)source->state)->pieces;
    TRY(open_piece(source, piece));
    return vf_read_part(source, piece->source, first_row, rows, values);
}

vf_status vf_use_mosaic(vf_source *source, vf_piece_opener *open)
{
    vf_mosaic *mosaic = source->state;
    double held = 0;
    bool whole = mosaic->count == 1;
    for (int64_t i = 0; i < mosaic->count; i++) {
        const vf_piece *piece = &mosaic->pieces[i];
        double sites = 1;
        for (int axis = 0; axis < 3; axis++) {
            sites *= (double)piece->box.size[axis];
            whole &=
                piece->box.low[axis] == 0 && piece->box.size[axis] == length_along(source, axis);
        }
        held += sites;
    }
    const double needed = (double)(vf_source_rows(source) * vf_source_width(source));
    if (held < needed)
        return vf_fail(VF_ERROR_INPUT,
                       "the pieces hold %.0f sites, but the grid has %.0f; write all of its blocks",
                       held, needed);
    mosaic->open = open;
    source->read = whole ? read_only_piece : read_mosaic;
    return VF_OK;
}
