/* Gathers the data of a report. */
#include "report/job.h"

#include <string.h>

typedef struct {
    vfr_job *job;
    cJSON *object;
} attribute_list;

static void add_attribute(void *state, const char *name, const char *value)
{
    const attribute_list *list = state;
    if (*value && strcmp(name, VF_STAMPS_ATTRIBUTE) != 0)
        vfr_add_text(list->job, list->object, name, value);
}

static vf_status add_facts(vfr_job *job)
{
    const vf_report_request *request = job->request;
    cJSON *data = job->data;
    vfr_add_text(job, data, "path", request->run->path);
    vfr_add_text(job, data, "version", vf_version());
    vfr_add_text(job, data, "lengthUnit", job->info.length_unit);
    vfr_add_text(job, data, "timeUnit", job->info.time_unit);
    vfr_add_text(job, data, "fieldNote", request->field_note ? request->field_note : "");
    vfr_add_number(job, data, "dim", job->info.dim);
    vfr_add_number(job, data, "points", job->info.points);
    vfr_add_number(job, data, "unfinished", request->run->unfinished);
    vfr_add_number(job, data, "first", (double)request->first);
    vfr_add_number(job, data, "end", (double)request->end);
    vfr_add_number(job, data, "storedFrames", (double)request->run->tables[0].rows);
    cJSON *kinds = vfr_add(job, data, "kinds", cJSON_CreateArray());
    for (vf_event_kind kind = 0; kind < VF_EVENT_KINDS; kind++)
        vfr_add_text(job, kinds, NULL, vf_event_name(kind));
    attribute_list settings = {job, vfr_add(job, data, "settings", cJSON_CreateObject())};
    TRY(vf_run_list_attributes(request->run, "settings", add_attribute, &settings));
    return vf_run_list_attributes(request->run, "/", add_attribute, &settings);
}

static vf_status gather(vfr_job *job)
{
    TRY(add_facts(job));
    TRY(vfr_add_counts(job));
    TRY(vfr_plan_slides(job));
    TRY(vfr_add_statistics(job));
    if (job->request->field)
        TRY(vfr_add_histogram(job));
    TRY(vfr_add_slides(job));
    return job->out_of_memory ? vf_out_of_memory() : VF_OK;
}

vf_status vf_report_write(const vf_report_request *request, FILE *page)
{
    vfr_job job = {.request = request,
                   .view = request->view,
                   .info = vf_view_describe(request->view),
                   .data = cJSON_CreateObject()};
    vf_status status = gather(&job);
    if (status == VF_OK)
        status = vfr_write_page(job.data, page);
    cJSON_Delete(job.data);
    return status;
}
