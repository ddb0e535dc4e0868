/* Turns a frame of a run into rods, balls and rings. Lost and gained links differ in their strokes
 * as well as in their colours, which are of Okabe and Ito's palette for the colour-blind. */
#include "cli/render/marks.h"

#include "cli/bench.h"
#include "cli/render/lists.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BOX, CELLS, LINKS, CENTRES, CHANGES, EVENTS, PARTS };

static const char *const part_names[PARTS] = {"box",     "cells",   "links",
                                              "centres", "changes", "events"};

enum {
    INK = 0x303030,
    PALE_INK = 0xd8d8d8,
    CELL = 0xa39a88,
    LINK = 0x70757c,
    POINT = 0xb9c2cc,
    LOST = 0xd55e00,
    GAINED = 0x0072b2,
    SWAP = 0xf0e442,
    OTHER_EVENT = 0xcc79a7
};

enum { DASHES = 4, CELLS_AT_ONCE = 4096, MOST_LINKED_IN_3D = 200 };

static bool is_flat(const render_marks *marks)
{
    return marks->config->dim == 2;
}

static bool shows(const render_marks *marks, int part)
{
    return marks->shown >> part & 1;
}

/* Links and cells are left out where they would hide the rest. */
static unsigned usual_parts(const render_marks *marks)
{
    const double pixels = marks->spacing / marks->pixel;
    const bool field = marks->config->size[0] > 0;
    const bool links = is_flat(marks) ? pixels >= 7 : marks->droplets <= MOST_LINKED_IN_3D;
    const bool cells = is_flat(marks) && pixels >= 16;
    return (unsigned)(!is_flat(marks) && marks->view) << BOX | (unsigned)cells << CELLS |
           (unsigned)links << LINKS | (unsigned)(links || !field) << CENTRES | 1U << CHANGES |
           1U << EVENTS;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static vf_status read_parts(const cli_arguments *arguments, render_marks *marks)
{
    const char *text = cli_text(arguments, "show");
    marks->shown = text ? 0 : usual_parts(marks);
    for (const char *word = text; word && *(word += strspn(word, ", \t"));) {
        const size_t length = strcspn(word, ", \t");
        int part = is_word(word, length, "centers") ? CENTRES : PARTS;
        for (int known = 0; known < PARTS; known++)
            part = is_word(word, length, part_names[known]) ? known : part;
        if (part == PARTS && strcasecmp(text, "none") != 0)
            return vf_fail(VF_ERROR_INPUT,
                           "--show takes none, or some of box, cells, links, centres, changes and "
                           "events, not '%.*s'",
                           (int)length, word);
        if (part != BOX && part != PARTS && !marks->view)
            return vf_fail(VF_ERROR_INPUT, "--show names %s, which need a run", part_names[part]);
        marks->shown |= 1U << part;
        word += length;
    }
    return VF_OK;
}

/* Droplets that keep to a part of the box are closer than its size suggests. */
static vf_status narrow_spacing(render_marks *marks)
{
    enum { MOST_SEEN = 255 };
    vf_view_segments links;
    TRY(vf_view_get_segments(marks->view, VF_TABLE_LINKS, &links));
    const int64_t seen = links.rows < MOST_SEEN ? links.rows : MOST_SEEN;
    double lengths[MOST_SEEN];
    for (int64_t i = 0; i < seen; i++) {
        const double *ends = links.ends + 6 * (i * links.rows / seen);
        lengths[i] = hypot(hypot(ends[3] - ends[0], ends[4] - ends[1]), ends[5] - ends[2]);
    }
    marks->spacing = seen > 0 ? fmin(marks->spacing, bench_median(lengths, seen)) : marks->spacing;
    return VF_OK;
}

vf_status render_marks_open(const cli_arguments *arguments, const vf_render_config *config,
                            vf_view *view, int64_t frame, double pixel, render_marks *marks)
{
    *marks = (render_marks){.config = config, .view = view, .pixel = pixel, .weight = 1};
    vf_view_frame loaded = {0};
    if (view)
        TRY(vf_view_load(view, frame, &loaded));
    marks->droplets = loaded.count;
    marks->spacing = pow(fmax((double)loaded.count, 8), -1.0 / config->dim);
    for (int axis = 0; axis < config->dim; axis++)
        marks->spacing *= pow(loaded.high[axis] - loaded.low[axis], 1.0 / config->dim);
    if (view)
        TRY(narrow_spacing(marks));
    TRY(cli_real(arguments, "weight", &marks->weight));
    if (!(marks->weight >= 0.01 && marks->weight <= 20))
        return vf_fail(VF_ERROR_INPUT, "--weight takes 0.01 to 20, not %g", marks->weight);
    return read_parts(arguments, marks);
}

void render_marks_close(render_marks *marks)
{
    free(marks->shapes);
}

/* A radius of this part of the spacing, but of so many pixels at least. */
static vf_shape pen(const render_marks *marks, uint32_t rgb, double part, double pixels)
{
    vf_shape shape = {.radius = marks->weight * fmax(part * marks->spacing, pixels * marks->pixel)};
    render_unpack_colour(rgb, shape.colour);
    return shape;
}

static uint32_t ink(const render_marks *marks)
{
    const float *background = marks->config->background;
    return background[0] + background[1] + background[2] < 1.2 ? PALE_INK : INK;
}

/* Draws from `start` to `end` of the way between two places, as far as that is in the box. */
static void stroke(render_marks *marks, vf_shape shape, const double *from, const double *to,
                   double start, double end)
{
    const vf_render_config *config = marks->config;
    for (int axis = 0; axis < config->dim; axis++) {
        const double slack = 1e-9 * (config->high[axis] - config->low[axis]);
        const double low = config->low[axis] - slack - from[axis];
        const double high = config->high[axis] + slack - from[axis], run = to[axis] - from[axis];
        if (run == 0 && (low > 0 || high < 0))
            return;
        start = run == 0 ? start : fmax(start, fmin(low / run, high / run));
        end = run == 0 ? end : fmin(end, fmax(low / run, high / run));
    }
    if (start > end || marks->out_of_memory)
        return;
    if (marks->count == marks->room) {
        vf_shape *more = reallocarray(marks->shapes, 2 * (size_t)marks->room + 64, sizeof *more);
        marks->out_of_memory = !more;
        if (!more)
            return;
        marks->shapes = more;
        marks->room = 2 * marks->room + 64;
    }
    for (int axis = 0; axis < config->dim; axis++) {
        shape.from[axis] = from[axis] + start * (to[axis] - from[axis]);
        shape.to[axis] = from[axis] + end * (to[axis] - from[axis]);
    }
    marks->shapes[marks->count++] = shape;
}

static void line(render_marks *marks, vf_shape shape, const double *from, const double *to)
{
    stroke(marks, shape, from, to, 0, 1);
}

static void draw_box(render_marks *marks)
{
    const vf_render_config *config = marks->config;
    const vf_shape shape = pen(marks, ink(marks), 0, 0.6);
    for (int corner = 0; corner < 1 << config->dim; corner++)
        for (int along = 0; along < config->dim; along++) {
            double from[3] = {0}, to[3] = {0};
            for (int axis = 0; axis < config->dim; axis++)
                from[axis] = to[axis] = corner >> axis & 1 ? config->high[axis] : config->low[axis];
            to[along] = config->high[along];
            if (!(corner >> along & 1))
                line(marks, shape, from, to);
        }
}

/* A cell stays whole across a seam, so its edges are drawn again beyond the other end. */
static void draw_images(render_marks *marks, const vf_view_frame *frame, vf_shape shape,
                        const double *from, const double *to)
{
    for (int image = 0; image < 27; image++) {
        const int shift[3] = {image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
        bool exists = true;
        for (int axis = 0; axis < 3; axis++)
            exists &= shift[axis] == 0 || frame->axis[axis] == VF_AXIS_PERIODIC;
        double ends[2][3];
        for (int k = 0; exists && k < 3; k++) {
            const double offset = shift[0] * frame->period[0][k] + shift[1] * frame->period[1][k] +
                                  shift[2] * frame->period[2][k];
            ends[0][k] = from[k] + offset;
            ends[1][k] = to[k] + offset;
        }
        if (exists)
            line(marks, shape, ends[0], ends[1]);
    }
}

static void draw_cell(render_marks *marks, const vf_view_frame *frame, const vf_view_cells *cells,
                      int64_t cell)
{
    const vf_shape shape = pen(marks, CELL, 0.008, 0.4);
    const int64_t first = cells->first_vertex[cell], end = cells->first_vertex[cell + 1];
    if (is_flat(marks)) {
        for (int64_t at = first; at < end; at++)
            if (cells->beyond[at] >= cells->droplet[cell])
                draw_images(marks, frame, shape, cells->vertices + 3 * at,
                            cells->vertices + 3 * (at + 1 < end ? at + 1 : first));
        return;
    }
    for (int64_t face = cells->first_face[cell]; face < cells->first_face[cell + 1]; face++) {
        const int64_t *corners = cells->corners + cells->first_corner[face];
        const int64_t count = cells->first_corner[face + 1] - cells->first_corner[face];
        for (int64_t at = 0; at < count && cells->beyond[face] >= cells->droplet[cell]; at++)
            draw_images(marks, frame, shape, cells->vertices + 3 * corners[at],
                        cells->vertices + 3 * corners[(at + 1) % count]);
    }
}

static vf_status draw_cells(render_marks *marks, const vf_view_frame *frame)
{
    for (int64_t first = 0; first < frame->count; first += CELLS_AT_ONCE) {
        vf_view_cells cells;
        const int64_t left = frame->count - first;
        TRY(vf_view_get_cells(marks->view, first, left < CELLS_AT_ONCE ? left : CELLS_AT_ONCE,
                              &cells));
        for (int64_t cell = 0; cell < cells.count; cell++)
            draw_cell(marks, frame, &cells, cell);
    }
    return VF_OK;
}

static vf_status draw_links(render_marks *marks)
{
    vf_view_segments links;
    TRY(vf_view_get_segments(marks->view, VF_TABLE_LINKS, &links));
    const vf_shape shape =
        is_flat(marks) ? pen(marks, LINK, 0.012, 0) : pen(marks, POINT, 0.007, 0);
    for (int64_t i = 0; i < links.count; i++)
        line(marks, shape, links.ends + 6 * i, links.ends + 6 * i + 3);
    return VF_OK;
}

static vf_status draw_changes(render_marks *marks)
{
    vf_view_segments changes;
    TRY(vf_view_get_segments(marks->view, VF_TABLE_CHANGES, &changes));
    const double part = is_flat(marks) ? 0.055 : 0.045, dash = 1 / (2.0 * DASHES - 1);
    const vf_shape lost = pen(marks, LOST, part, 0.8), gained = pen(marks, GAINED, part, 0.8);
    for (int64_t i = 0; i < changes.count; i++) {
        const double *ends = changes.ends + 6 * i;
        if (changes.change[i] == VF_GAINED)
            line(marks, gained, ends, ends + 3);
        for (int k = 0; k < DASHES && changes.change[i] == VF_LOST; k++)
            stroke(marks, lost, ends, ends + 3, (2 * k + 0.12) * dash, (2 * k + 0.88) * dash);
    }
    return VF_OK;
}

static void draw_centres(render_marks *marks, const vf_view_frame *frame)
{
    const bool alone = marks->config->size[0] == 0;
    const vf_shape shape = is_flat(marks) ? pen(marks, LINK, alone ? 0.09 : 0.055, 0)
                                          : pen(marks, POINT, alone ? 0.1 : 0.05, 0);
    for (int64_t i = 0; i < frame->count; i++)
        line(marks, shape, frame->centres + 3 * i, frame->centres + 3 * i);
}

static vf_status draw_events(render_marks *marks)
{
    vf_view_events events;
    TRY(vf_view_get_events(marks->view, &events));
    const vf_shape rim = pen(marks, INK, 0.15, 3.2);
    for (int64_t i = 0; i < events.count; i++) {
        const double *place = events.places + 3 * i;
        const bool swap = events.kinds[i] < VF_EVENT_BIRTH;
        if (is_flat(marks))
            line(marks, rim, place, place);
        line(marks, pen(marks, swap ? SWAP : OTHER_EVENT, 0.115, 2.4), place, place);
    }
    return VF_OK;
}

static vf_status draw_run(render_marks *marks, int64_t number)
{
    vf_view_frame frame;
    TRY(vf_view_load(marks->view, number, &frame));
    if (shows(marks, CELLS))
        TRY(draw_cells(marks, &frame));
    if (shows(marks, LINKS))
        TRY(draw_links(marks));
    if (shows(marks, CENTRES))
        draw_centres(marks, &frame);
    if (shows(marks, CHANGES))
        TRY(draw_changes(marks));
    return shows(marks, EVENTS) ? draw_events(marks) : VF_OK;
}

vf_status render_marks_load(render_marks *marks, int64_t frame, vf_renderer *renderer)
{
    marks->count = 0;
    if (marks->view)
        TRY(draw_run(marks, frame));
    if (shows(marks, BOX))
        draw_box(marks);
    return marks->out_of_memory ? vf_out_of_memory()
                                : vf_renderer_set_shapes(renderer, marks->shapes, marks->count);
}
