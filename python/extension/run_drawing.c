/* What is to be drawn of a run's frame, as arrays. src/view/view.h says what they hold. */
#include "run.h"

#include "io/try.h"
#include "view/view.h"

typedef struct {
    vf_view *view;
    vf_view_frame frame;
    vf_view_segments links, changes;
    vf_view_events events;
    vf_view_cells cells;
} drawing;

static vf_status load(const py_run *self, int64_t frame, bool with_cells, drawing *parts)
{
    TRY(py_require_open(self));
    TRY(vf_view_open(&self->file->run, &parts->view));
    TRY(vf_view_load(parts->view, frame, &parts->frame));
    TRY(vf_view_get_segments(parts->view, VF_TABLE_LINKS, &parts->links));
    TRY(vf_view_get_segments(parts->view, VF_TABLE_CHANGES, &parts->changes));
    TRY(vf_view_get_events(parts->view, &parts->events));
    return with_cells ? vf_view_get_cells(parts->view, 0, parts->frame.count, &parts->cells)
                      : VF_OK;
}

static PyObject *copy_parts(const drawing *parts)
{
    const vf_view_frame *frame = &parts->frame;
    const vf_view_cells *cells = &parts->cells;
    const int64_t vertices = cells->first_vertex ? cells->first_vertex[cells->count] : 0;
    const int64_t faces = cells->first_face ? cells->first_face[cells->count] : 0;
    const int64_t corners = cells->first_corner ? cells->first_corner[faces] : 0;
    const bool flat = vf_view_describe(parts->view).dim == 2;
    const py_named_values values[] = {
        {"low", VF_FLOAT64, 3, 0, frame->low},
        {"high", VF_FLOAT64, 3, 0, frame->high},
        {"periods", VF_FLOAT64, 3, 3, frame->period},
        {"centres", VF_FLOAT64, frame->count, 3, frame->centres},
        {"links", VF_FLOAT64, parts->links.count, 6, parts->links.ends},
        {"changes", VF_FLOAT64, parts->changes.count, 6, parts->changes.ends},
        {"change", VF_UINT8, parts->changes.count, 0, parts->changes.change},
        {"events", VF_FLOAT64, parts->events.count, 3, parts->events.places},
        {"droplet", VF_INT32, cells->count, 0, cells->droplet},
        {"first_vertex", VF_INT64, cells->first_vertex ? cells->count + 1 : 0, 0,
         cells->first_vertex},
        {"vertices", VF_FLOAT64, vertices, 3, cells->vertices},
        {"first_face", VF_INT64, cells->first_face ? cells->count + 1 : 0, 0, cells->first_face},
        {"first_corner", VF_INT64, cells->first_corner ? faces + 1 : 0, 0, cells->first_corner},
        {"corners", VF_INT64, corners, 0, cells->corners},
        {"beyond", VF_INT32, flat ? vertices : faces, 0, cells->beyond},
        {0}};
    return py_copy_all(values);
}

PyObject *py_run_drawing(py_run *self, PyObject *arguments)
{
    long long frame = 0;
    int with_cells = 0;
    if (!PyArg_ParseTuple(arguments, "Lp", &frame, &with_cells) || !py_enter_tool())
        return NULL;
    drawing parts = {0};
    vf_status status = VF_OK;
    WITHOUT_GIL(status = load(self, frame, with_cells, &parts));
    PyObject *arrays = py_check(status) ? copy_parts(&parts) : NULL;
    if (parts.view)
        vf_view_close(parts.view);
    py_leave_tool();
    return arrays;
}
