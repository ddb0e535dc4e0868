/* Runs a field through the stages that make its mesh. */
#include "surfacer.h"

#include <inttypes.h>

/* Flags the field, and returns it as it lies on the device. */
static vf_field take_field(vf_surfacer *s, const vf_field *field)
{
    vf_tracker *t = s->tracker;
    vf_field held = *field;
    const int64_t rows = vf_check_rows(t, field, 0, "field"), width = t->config.size[0];
    vf_require_all_rows(t, rows, "field");
    if (rows > 0 && s->device->is_gpu && field->memory == VF_MEMORY_HOST) {
        const int64_t values = (rows - 1) * (field->row_stride ? field->row_stride : width) + width;
        held.data = vf_upload(s->device, &s->buffers.slab, field->data,
                              (size_t)values * vf_type_size(field->type));
        held.memory = VF_MEMORY_GPU;
        vf_lap(&s->watch, "upload");
    }
    if (s->device->status == VF_OK)
        vf_put_rows(t, &held, false);
    vf_lap(&s->watch, "flag");
    return held;
}

static void find_droplets(vf_surfacer *s, vf_surface *surface)
{
    vf_tracker *t = s->tracker;
    vf_clear_counts(t);
    vf_find_droplets(t);
    vf_number_droplets(t);
    vf_name_strands(t);
    vf_counts counts;
    vf_download(s->device, &counts, t->now->counts, sizeof counts);
    const uint64_t mine[] = {counts.percolating, t->layers ? counts.nans + t->field.host_nans : 0};
    const uint64_t(*all)[2] = vf_gather(&t->ranks, mine, sizeof mine);
    for (int r = 0; all && r < t->ranks.size; r++) {
        surface->percolating += (int64_t)all[r][0];
        surface->nans += (int64_t)all[r][1];
    }
    surface->total_droplets = t->now->total;
    vf_lap(&s->watch, "label");
}

/* Numbers the items of all ranks in rank order. */
static void number(vf_surfacer *s, int64_t count, int64_t *first, int64_t *total)
{
    vf_ranks *ranks = &s->tracker->ranks;
    const int64_t *all = vf_gather(ranks, &count, sizeof count);
    for (int r = 0; all && r < ranks->size; r++) {
        *first = r == ranks->rank ? *total : *first;
        *total += all[r];
    }
}

static uint32_t scan_count(vf_surfacer *s, uint32_t *counts, vf_range range, const char *what)
{
    uint32_t total = 0;
    vf_scan(s->device, counts, range, NULL);
    vf_download(s->device, &total, counts ? counts + range.bound : NULL, sizeof total);
    if (total > INT32_MAX)
        VF_DEVICE_FAIL(s->device, VF_ERROR_INPUT,
                       "one rank's part of the mesh has over 2^31 %s; crop the field", what);
    return s->device->status == VF_OK ? total : 0;
}

static void make_vertices(vf_surfacer *s, vf_surface *surface)
{
    vf_device *device = s->device;
    vf_surface_args *a = &s->args;
    const vf_held_sites *held = &a->held;
    const vf_range all = vf_up_to(held->empty_row + held->lattice.row_words);
    const vf_range words = vf_up_to(held->layers > 0 ? (held->layers + 1) * held->layer_words : 0);
    a->entry_of = VF_RESERVE(device, &s->buffers.entry_of, uint32_t, all.bound);
    vf_fill(device, a->entry_of, 0, (size_t)all.bound * sizeof *a->entry_of);
    vf_mark_surface_words(device, a, words);
    const vf_range entries = vf_up_to(vf_scan_total(device, a->entry_of, all));
    a->entries = VF_RESERVE(device, &s->buffers.entries, vf_word_vertices, entries.bound);
    a->entry_vertices = VF_RESERVE(device, &s->buffers.entry_vertices, uint32_t, entries.bound);
    vf_list_surface_words(device, a, words);
    const int64_t count = scan_count(s, a->entry_vertices, entries, "vertices");
    a->own_entries = vf_read_end(device, a->entry_of, vf_row_start(held, 0, held->layers));
    surface->vertex_count = a->own_vertices =
        vf_read_end(device, a->entry_vertices, a->own_entries);
    number(s, surface->vertex_count, &surface->first_vertex, &surface->total_vertices);
    if (surface->total_vertices > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the mesh has %" PRId64 " vertices; the limit is 2^31 - 1",
                       surface->total_vertices);
    a->first_vertex = (uint32_t)surface->first_vertex;
    a->first_in_halo =
        vf_layer_in_field(held, held->layers) ? a->first_vertex + a->own_vertices : 0;
    surface->first_borrowed = a->first_in_halo;
    surface->borrowed_count = vf_is_split(s->tracker) ? count - a->own_vertices : 0;
    vf_lap(&s->watch, "sides");

    const int64_t numbers = count * surface->dim;
    a->vertices = VF_RESERVE(device, &s->buffers.vertices, float, numbers);
    a->normals =
        s->config.without_normals ? NULL : VF_RESERVE(device, &s->buffers.normals, float, numbers);
    a->droplets = VF_RESERVE(device, &s->buffers.droplets, int32_t, count);
    surface->has_steps = a->values.jump || held->lattice.starts;
    a->slopes = NULL;
    if (surface->has_steps && !s->config.without_measures && !s->config.mesh_areas) {
        a->slopes = VF_RESERVE(device, &s->buffers.slopes, vf_step_slope, count);
        vf_fill(device, a->slopes, 0, (size_t)count * sizeof *a->slopes);
    }
    a->entry_count = entries.bound;
    if (device->is_gpu) {
        a->lot_entries =
            VF_RESERVE(device, &s->buffers.lot_entries, uint32_t, count / VF_VERTEX_LOT);
        vf_mark_vertex_lots(device, a, entries);
        vf_place_vertices(device, a, vf_up_to(count));
    } else {
        vf_place_entries(device, a,
                         vf_up_to((entries.bound + VF_ENTRIES_AT_ONCE - 1) / VF_ENTRIES_AT_ONCE));
    }
    vf_lap(&s->watch, "vertices");
}

static void make_faces(vf_surfacer *s, vf_surface *surface)
{
    vf_device *device = s->device;
    vf_surface_args *a = &s->args;
    const vf_held_sites *held = &a->held;
    a->first_cell_row = -(surface->dim == 3 && !held->tiling.periodic[1]);
    a->first_cell_layer =
        -(held->layers > 0 && held->first_layer == 0 && !held->tiling.periodic[2]);
    a->cell_rows = (uint32_t)(held->tiling.size[1] - a->first_cell_row);
    const vf_range words =
        vf_up_to((held->layers - a->first_cell_layer) * a->cell_rows * held->lattice.row_words);
    a->first_face = VF_RESERVE(device, &s->buffers.first_face, uint32_t, words.bound);
    vf_count_mesh_faces(device, a, words);
    surface->face_count = a->face_count = scan_count(s, a->first_face, words, "faces");
    number(s, surface->face_count, &surface->first_face, &surface->total_faces);
    vf_lap(&s->watch, "count");
    a->faces = VF_RESERVE(device, &s->buffers.faces, int32_t, a->face_count * surface->dim);
    vf_list_mesh_faces(device, a, words);
    vf_lap(&s->watch, "faces");
}

/* An array of 4-byte values, in the memory that the caller wants. */
static const void *deliver(vf_surfacer *s, vf_memory memory, const void *values, int64_t count,
                           vf_buffer *on_host)
{
    if (!values || !s->device->is_gpu || memory == VF_MEMORY_GPU)
        return values;
    void *copy = vf_reserve_host(&s->tracker->ranks, on_host, (size_t)count * 4);
    vf_bring_to_host(s->tracker->context, copy, values, (size_t)count * 4);
    return copy;
}

static void deliver_arrays(vf_surfacer *s, vf_surface *surface)
{
    const vf_surface_args *a = &s->args;
    const int64_t vertices = surface->vertex_count, dim = surface->dim;
    const vf_memory memory = surface->memory;
    surface->vertices = deliver(s, memory, a->vertices, (vertices + surface->borrowed_count) * dim,
                                &s->host.vertices);
    surface->normals = deliver(s, memory, a->normals, vertices * dim, &s->host.normals);
    surface->droplets = deliver(s, memory, a->droplets, vertices, &s->host.droplets);
    surface->faces = deliver(s, memory, a->faces, surface->face_count * dim, &s->host.faces);
    if (s->device->is_gpu && memory == VF_MEMORY_HOST)
        vf_lap(&s->watch, "download");
}

static void agree_on_type(vf_surfacer *s, const vf_field *field)
{
    vf_tracker *t = s->tracker;
    const int mine = t->layers > 0 ? (int)field->type : -1;
    const int *all = vf_gather(&t->ranks, &mine, sizeof mine);
    int first = -1;
    for (int r = 0; all && r < t->ranks.size; r++) {
        first = first < 0 ? all[r] : first;
        if (all[r] >= 0 && all[r] != first)
            VF_DEVICE_FAIL(s->device, VF_ERROR_INPUT, "the ranks' slabs differ in type");
    }
}

static void run_stages(vf_surfacer *s, const vf_field *given, vf_surface *surface)
{
    vf_tracker *t = s->tracker;
    const vf_field field = s->device->status == VF_OK ? take_field(s, given) : (vf_field){0};
    agree_on_type(s, &field);
    if (vf_all_well(&t->ranks))
        vf_close_rows(t);
    vf_reset_rows(t);
    if (vf_all_well(&t->ranks))
        find_droplets(s, surface);
    if (!vf_all_well(&t->ranks))
        return;
    vf_hold_sites(s, surface->percolating > 0);
    vf_hold_values(s, &field);
    vf_lap(&s->watch, "owners");
    make_vertices(s, surface);
    make_faces(s, surface);
    vf_tabulate_surface(s, surface);
    deliver_arrays(s, surface);
}

vf_status vf_surfacer_run(vf_surfacer *s, const vf_field *field, vf_memory memory,
                          vf_surface *surface)
{
    if (!s)
        return vf_fail(VF_ERROR_INPUT, "a surface needs a surfacer");
    vf_tracker *t = s->tracker;
    vf_device *device = vf_enter(t->context);
    if (t->put_status != VF_OK)
        VF_DEVICE_FAIL(device, t->put_status, "%s", t->put_message);
    t->put_status = VF_OK;
    if (!field || !surface)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a surface needs a field and a place to be put");
    if (memory != VF_MEMORY_HOST && !(memory == VF_MEMORY_GPU && device->is_gpu))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "a mesh goes to host memory, or to the GPU of a context that has one");
    vf_surface made = {.dim = t->config.dim, .memory = memory};
    s->watch.times = (vf_kernel_times){0};
    vf_start_lap(&s->watch);
    run_stages(s, field ? field : &(vf_field){0}, &made);
    vf_wait(device);
    made.times = s->watch.times;
    const bool well = vf_all_well(&t->ranks);
    if (surface)
        *surface = well ? made : (vf_surface){0};
    return vf_leave(t->context);
}
