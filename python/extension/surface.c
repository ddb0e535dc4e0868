/* Functions that make the mesh of a field, and write one. */
#include "core.h"

#include "io/mesh/mesh_file.h"
#include "io/try.h"

#include <omp.h>

typedef struct {
    vf_context_config where;
    vf_surface_config config;
    py_array *field, *mask;
    double shear[3];
    vf_context *context;
    vf_surfacer *surfacer;
    vf_surface mesh;
} surface_job;

static vf_status make_mesh(surface_job *job)
{
    const vf_tracker_config *sites = &job->config.field;
    const double *shear = job->shear;
    TRY(py_require_field(job->field, sites->dim, sites->size));
    TRY(py_require_field(job->mask, sites->dim, sites->size));
    TRY(vf_context_create(&job->where, &job->context));
    TRY(vf_surfacer_create(job->context, &job->config, &job->surfacer));
    if (job->mask) {
        const vf_field mask = py_whole_field(job->mask);
        TRY(vf_surfacer_put_mask(job->surfacer, &mask));
    }
    if (shear[0] != 0 || shear[1] != 0 || shear[2] != 0)
        TRY(vf_surfacer_shear(job->surfacer, shear[0], shear[1], shear[2]));
    const vf_field field = py_whole_field(job->field);
    return vf_surfacer_run(job->surfacer, &field, VF_MEMORY_HOST, &job->mesh);
}

static PyObject *copy_mesh(const vf_surface *mesh)
{
    const py_named_values parts[] = {
        {"vertices", VF_FLOAT32, mesh->vertex_count, mesh->dim, mesh->vertices},
        {"normals", VF_FLOAT32, mesh->normals ? mesh->vertex_count : 0, mesh->dim, mesh->normals},
        {"faces", VF_INT32, mesh->face_count, mesh->dim, mesh->faces},
        {"droplet", VF_INT32, mesh->vertex_count, 0, mesh->droplets},
        {0}};
    PyObject *arrays = py_copy_all(parts);
    PyObject *table = arrays ? py_copy_table(&mesh->table) : NULL;
    return Py_BuildValue("NNdd", arrays, table, mesh->area, mesh->volume);
}

static PyObject *surface(PyObject *module, PyObject *arguments)
{
#define MEMBER(name, type) PY_MEMBER(vf_surface_config, name, type)
    static const py_member members[] = {MEMBER(origin, PY_DOUBLE),
                                        MEMBER(without_normals, PY_BOOL),
                                        MEMBER(without_measures, PY_BOOL),
                                        MEMBER(mesh_areas, PY_BOOL),
                                        {0}};
#undef MEMBER
    surface_job job = {0};
    PyObject *config = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&ddd", py_context_config, &job.where, &config,
                          py_an_array, &job.field, py_an_array_or_none, &job.mask, job.shear,
                          job.shear + 1, job.shear + 2) ||
        !py_tracker_config(config, &job.config.field) || !py_fill(config, members, &job.config))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = make_mesh(&job));
    PyObject *result = py_check(status) ? copy_mesh(&job.mesh) : NULL;
    vf_surfacer_destroy(job.surfacer);
    vf_context_destroy(job.context);
    return result;
}

typedef struct {
    py_array *vertices, *normals, *droplets, *faces;
    int overwrite;
} mesh_arrays;

static vf_status describe_mesh(const mesh_arrays *arrays, vf_surface *mesh)
{
    const int64_t vertices = arrays->vertices->values.shape[0];
    const int64_t dim = arrays->vertices->values.shape[1], faces = arrays->faces->values.shape[0];
    TRY(py_require_packed(arrays->vertices, VF_FLOAT32, vertices * dim));
    TRY(py_require_packed(arrays->normals, VF_FLOAT32, vertices * dim));
    TRY(py_require_packed(arrays->droplets, VF_INT32, vertices));
    TRY(py_require_packed(arrays->faces, VF_INT32, faces * dim));
    *mesh = (vf_surface){.dim = (int)dim,
                         .vertex_count = vertices,
                         .total_vertices = vertices,
                         .face_count = faces,
                         .total_faces = faces,
                         .vertices = arrays->vertices->values.data,
                         .normals = arrays->normals ? arrays->normals->values.data : NULL,
                         .droplets = arrays->droplets->values.data,
                         .faces = arrays->faces->values.data};
    for (int64_t corner = 0; corner < faces * dim; corner++)
        if (mesh->faces[corner] < 0 || mesh->faces[corner] >= vertices)
            return vf_fail(VF_ERROR_INPUT, "a face has the vertex %d, which the surface lacks",
                           mesh->faces[corner]);
    return VF_OK;
}

static vf_status write_file(const vf_host *host, const char **path, int count, void *state)
{
    const mesh_arrays *arrays = state;
    vf_surface mesh;
    TRY(describe_mesh(arrays, &mesh));
    return vf_write_mesh(vf_exchange_alone(), count > 0 ? *path : "", arrays->overwrite,
                         omp_get_max_threads(), &mesh);
}

static PyObject *write_mesh(PyObject *module, PyObject *arguments)
{
    PyObject *path = NULL;
    mesh_arrays arrays;
    if (!PyArg_ParseTuple(arguments, "O!pO&O&O&O&", &PyTuple_Type, &path, &arrays.overwrite,
                          py_an_array, &arrays.vertices, py_an_array_or_none, &arrays.normals,
                          py_an_array, &arrays.droplets, py_an_array, &arrays.faces))
        return NULL;
    return py_keep_if(py_run_hosted(write_file, &arrays, path, NULL, Py_None, NULL),
                      Py_NewRef(Py_None));
}

PyMethodDef py_surface_functions[] = {PY_METHOD("surface", surface, METH_VARARGS),
                                      PY_METHOD("write_mesh", write_mesh, METH_VARARGS),
                                      {0}};
