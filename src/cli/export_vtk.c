/* Chooses the blocks and frames, and writes them one frame at a time. */
#include "cli/export_vtk.h"

#include "cli/messages.h"
#include "cli/run_output.h"
#include "io/source.h"
#include "io/try.h"
#include "view/vtk_blocks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { TIMES_AT_ONCE = 1024 };

typedef struct {
    cli_run_output job;
    int block_count;
    vf_block blocks[VF_BLOCK_KINDS];
    vf_vtk_set *sets[VF_BLOCK_KINDS];
    int64_t every;
} export_job;

static vf_status choose_blocks(const char *list, export_job *self)
{
    bool chosen[VF_BLOCK_KINDS] = {0};
    for (const char *word = list; word; word = *word ? word + (*word == ',') : NULL) {
        word += strspn(word, " ");
        const size_t length = strcspn(word, ", ");
        vf_block block = 0;
        while (strlen(vf_block_name(block)) != length ||
               strncasecmp(word, vf_block_name(block), length) != 0)
            if (++block == VF_BLOCK_KINDS)
                return vf_fail(VF_ERROR_INPUT,
                               "there is no block '%.*s'; VTKHDF takes droplets, links, changes, "
                               "events, cells, box and polyhedra",
                               (int)length, word);
        chosen[block] = true;
        word += length + strspn(word + length, " ");
    }
    for (vf_block block = 0; block < VF_BLOCK_KINDS; block++)
        if (list ? chosen[block] : block != VF_BLOCK_POLYHEDRA)
            self->blocks[self->block_count++] = block;
    return VF_OK;
}

/* A reader finds a step by its time. */
static vf_status check_times(const cli_run_output *job, bool *rising)
{
    const vf_run *run = &job->run;
    const int column = vf_run_find_column(run, 0, "time");
    const int64_t first_stored = vf_view_describe(job->view).first_frame;
    double times[TIMES_AT_ONCE], latest = -INFINITY;
    *rising = column >= 0 && run->tables[0].columns[column].type == VF_FLOAT64;
    for (int64_t frame = job->first; *rising && frame < job->end; frame += TIMES_AT_ONCE) {
        const int64_t count = vf_least(TIMES_AT_ONCE, job->end - frame);
        TRY(vf_run_read(run, 0, column, frame - first_stored, count, times));
        for (int64_t i = 0; i < count; i++) {
            *rising &= times[i] > latest;
            latest = times[i];
        }
    }
    if (!*rising)
        cli_say(vf_exchange_alone(), "the times of %s do not rise, so its frame numbers stand in",
                run->path);
    return VF_OK;
}

static vf_status write_steps(export_job *self, vf_vtk_file *file)
{
    const cli_run_output *job = &self->job;
    const int dim = vf_view_describe(job->view).dim;
    bool timed = false;
    TRY(check_times(job, &timed));
    for (int i = 0; i < self->block_count; i++) {
        const vf_block block = self->blocks[i];
        if (block == VF_BLOCK_POLYHEDRA && dim == 2)
            return vf_fail(VF_ERROR_INPUT, "the run is 2D, so it has no polyhedra; use cells");
        if (block == VF_BLOCK_POLYHEDRA)
            cli_say(vf_exchange_alone(),
                    "polyhedra need VTK 9.6 or later, and crash ParaView 6.0 and older");
        TRY(vf_vtk_add_set(file, self->block_count > 1 ? vf_block_name(block) : NULL,
                           vf_block_shape(block), &self->sets[i]));
    }
    for (int64_t number = job->first; number < job->end; number += self->every) {
        vf_view_frame frame;
        cli_progress(vf_exchange_alone(), number - job->first, job->end - job->first);
        TRY(cli_check_for_stop());
        TRY(vf_view_load(job->view, number, &frame));
        for (int i = 0; i < self->block_count; i++) {
            TRY(vf_view_put_block(job->view, self->blocks[i], self->sets[i]));
            TRY(vf_vtk_end_step(self->sets[i], timed ? frame.time : (double)number));
        }
    }
    return VF_OK;
}

static vf_status write_file(export_job *self)
{
    vf_vtk_file *file = NULL;
    vf_status status = vf_vtk_create(self->job.output.temporary, self->job.output.path, &file);
    if (status == VF_OK)
        status = write_steps(self, file);
    cli_progress_clear();
    return vf_vtk_close(file, status);
}

vf_status cli_export_vtk(const cli_arguments *arguments)
{
    export_job self = {.every = 1};
    const char *path = cli_text(arguments, "output"), *ending = strrchr(path, '.');
    if (!ending || (strcasecmp(ending, ".vtkhdf") != 0 && strcasecmp(ending, ".hdf") != 0))
        return vf_fail(VF_ERROR_INPUT,
                       "-o writes VTKHDF, which ParaView knows by the ending .vtkhdf; CSV goes to "
                       "standard output, as in '> %s'",
                       path);
    TRY(choose_blocks(arguments->operand_count > 1 ? arguments->operands[1] : NULL, &self));
    TRY(cli_integer(arguments, "every", 1, INT32_MAX, &self.every));
    TRY(cli_exclude(arguments, "frame", CLI_NAMES("frames", "every")));
    const vf_status status = cli_run_output_begin(arguments, &self.job);
    return cli_run_output_finish(&self.job, status == VF_OK ? write_file(&self) : status);
}
