/* --follow: tracks the files of a folder or pattern as they become complete. */
#include "cli/messages.h"
#include "cli/stop.h"
#include "cli/track_job.h"
#include "io/file_names.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sets `blamed` to the last of the first `count` files that the failure's message names. */
static vf_status open_files(track_job *job, int count, int *blamed)
{
    const cli_watched *files = job->watch.files;
    free(job->paths);
    job->paths = calloc((size_t)count, sizeof *job->paths);
    *blamed = -1;
    for (int file = 0; job->paths && file < count; file++)
        job->paths[file] = files[file].path;
    TRY(vf_agree(job->exchange, job->paths ? VF_OK : vf_out_of_memory()));
    const vf_status status = track_open_feed(job, job->paths, count);
    for (int file = 0; status == VF_ERROR_INPUT && file < count; file++)
        if (strstr(vf_error_message(), files[file].path))
            *blamed = file;
    if (*blamed < 0 && status == VF_ERROR_INPUT && strstr(vf_error_message(), "--sample"))
        *blamed = count - 1; /* whose samples may not have come yet */
    return status;
}

/* Where the folder or pattern leaves several numbers open, as in t5_rho1.npy, or a folder's name,
 * only a second file shows which is the time. */
static bool waits_for_second_file(track_job *job)
{
    cli_watched *first = job->watch.files;
    const char *open = first->path;
    for (const char *fixed = job->arguments->operands[0]; *open && *open == *fixed; fixed++)
        open++;
    open += *open == '/';
    if (job->watch.idle || vf_run_writer_frames(job->writer) > 0 ||
        cli_given(job->arguments, "times") ||
        (!strchr(open, '/') && isnan(vf_number_in_name(open, 1))))
        return false;
    if (!first->told)
        cli_say(job->exchange, "waiting for a second file, to see which number in %s is the time",
                first->path);
    return first->told = true;
}

/* Opens the feed on as many ready files as can be read, unless it has to wait for more. */
static vf_status open_ready_files(track_job *job)
{
    cli_watch *watch = &job->watch;
    int count = watch->ready, blamed = -1;
    for (; count > 0 && count >= watch->taken; count = blamed) {
        if (count == 1 && waits_for_second_file(job))
            break;
        const vf_status status = open_files(job, count, &blamed);
        if (status == VF_OK)
            break;
        TRY(blamed < 0 ? status : cli_watch_put_off(watch, blamed));
    }
    if (!job->feed)
        return VF_OK;
    const bool more = (watch->more || count < watch->ready) && !watch->idle;
    if (more && track_frame_count(job) < vf_run_writer_frames(job->writer))
        return track_close_feed(job, VF_OK);
    if (count > watch->taken)
        job->before_last_file = vf_run_writer_parts(job->writer)->saved;
    cli_watch_take(watch, count);
    return VF_OK;
}

/* The last file may have grown. If it has changed otherwise, it was taken too soon, and its frames
 * are tracked again. */
static vf_status start(track_job *job)
{
    const bool again = job->watch.taken > 0;
    const vf_run_saved before_last_file = job->before_last_file;
    TRY(open_ready_files(job));
    if (!job->feed)
        return VF_OK;
    const vf_status status = track_start(job);
    if (status != VF_ERROR_INPUT || !again)
        return status;
    cli_say(job->exchange, "tracking the last file again, since it was still being written");
    TRY(track_close_feed(job, VF_OK));
    TRY(vf_run_writer_go_back(job->writer, job->before_last_file = before_last_file));
    TRY(open_files(job, job->watch.taken, &(int){0}));
    return track_start(job);
}

static vf_status track_ready_files(track_job *job)
{
    cli_watch *watch = &job->watch;
    if (job->feed && watch->last_changed && watch->ready >= watch->taken) {
        TRY(vf_run_writer_save(job->writer, true));
        TRY(track_close_feed(job, VF_OK));
    }
    if (!job->feed)
        TRY(start(job));
    if (!job->feed)
        return VF_OK;
    TRY(track_new_frames(job));
    while (!job->signal && watch->taken < watch->ready) {
        const vf_status status = track_extend(job, watch->files[watch->taken].path);
        if (status != VF_OK)
            return status == VF_ERROR_INPUT ? cli_watch_put_off(watch, watch->taken) : status;
        job->before_last_file = vf_run_writer_parts(job->writer)->saved;
        cli_watch_take(watch, watch->taken + 1);
        TRY(track_new_frames(job));
    }
    return VF_OK;
}

vf_status track_follow(track_job *job)
{
    cli_watch *watch = &job->watch;
    cli_catch_interrupt();
    cli_say(job->exchange, "following %s", job->arguments->operands[0]);
    for (;; cli_watch_pause(watch)) {
        TRY(cli_stop_signal(job->exchange, &job->signal));
        if (job->signal)
            break;
        TRY(cli_watch_look(watch));
        TRY(track_ready_files(job));
        TRY(vf_run_writer_save(job->writer, false));
        if (watch->idle)
            break;
    }
    cli_watch_review(watch);
    if (!job->feed && !job->signal)
        return vf_fail(VF_ERROR_INPUT, "%s has no complete frames after the idle time%s",
                       job->arguments->operands[0],
                       watch->count ? "" : "; in a folder, frames need numbers in their names");
    return VF_OK;
}
