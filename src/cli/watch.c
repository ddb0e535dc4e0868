/* Watches a folder or pattern for frames. */
#include "cli/watch.h"

#include "cli/messages.h"
#include "cli/watch_list.h"
#include "io/file_names.h"
#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* How many times the settling time a file must stay as it is to count as left so for good. One
 * with holes is more likely being filled in than sparse. */
enum { ABANDONED = 5, SPARSE = 30 };

static const double least_pause_seconds = 0.1, most_pause_seconds = 0.9;

static bool has_lasted(const cli_watch *watch, const cli_watched *file, int times)
{
    return watch->idle || omp_get_wtime() - file->since >= times * watch->settle_seconds;
}

static vf_status append(cli_watch *watch, const char *path, cli_watched file)
{
    if (watch->count == watch->capacity) {
        cli_watched *files = realloc(watch->files, (2 * (size_t)watch->count + 1) * sizeof *files);
        if (!files)
            return vf_out_of_memory();
        watch->files = files;
        watch->capacity = 2 * watch->count + 1;
    }
    file.path = strdup(path);
    watch->files[watch->count] = file;
    watch->count += file.path != NULL;
    return file.path ? VF_OK : vf_out_of_memory();
}

static void drop(cli_watch *watch, int first, int end)
{
    for (int file = first; file < end; file++)
        free(watch->files[file].path);
    if (end < watch->count)
        memmove(watch->files + first, watch->files + end,
                (size_t)(watch->count - end) * sizeof *watch->files);
    watch->count -= end - first;
}

/* Moves `*place` on to where the path is or would be, among sorted files that stop at `end`. */
static bool find(const cli_watch *watch, const char *path, int *place, int end)
{
    while (*place < end && vf_natural_order(watch->files[*place].path, path) < 0)
        ++*place;
    return *place < end && strcmp(watch->files[*place].path, path) == 0;
}

static void note_state(cli_watch *watch, cli_watched *file, cli_file_state state)
{
    if (file->since > 0 && cli_same_state(file->state, state))
        return;
    watch->active = omp_get_wtime();
    *file = (cli_watched){file->path, state, .since = watch->active, .changed = true};
}

static bool is_other_series(cli_watch *watch, const cli_listing *listing, const char *path)
{
    if (!listing->of_folder || watch->taken == 0 || cli_same_series(watch->files[0].path, path))
        return false;
    if (!watch->told_of_others)
        cli_say(watch->exchange, "ignoring %s, and any other file that is not named like %s", path,
                watch->files[0].path);
    return watch->told_of_others = true;
}

/* Replaces the files that are not taken by those of the listing, with what is known of them. */
static vf_status refresh(cli_watch *watch, const cli_listing *listing)
{
    const int known = watch->count;
    int taken = 0, waiting = watch->taken;
    cli_file_state state;
    if (watch->taken > 0 && cli_examine_file(watch->files[watch->taken - 1].path, &state))
        note_state(watch, &watch->files[watch->taken - 1], state);
    for (int i = 0; i < listing->frame_count; i++) {
        const char *path = listing->frames[i];
        if (find(watch, path, &taken, watch->taken) || !cli_examine_file(path, &state) ||
            is_other_series(watch, listing, path))
            continue;
        cli_watched file =
            find(watch, path, &waiting, known) ? watch->files[waiting] : (cli_watched){0};
        note_state(watch, &file, state);
        TRY(append(watch, path, file));
    }
    drop(watch, watch->taken, known);
    return VF_OK;
}

/* The first frame that is still being written under a temporary name, which later ones wait for. */
static const char *find_temporary(cli_watch *watch, const cli_listing *listing)
{
    for (int i = 0; i < listing->temporary_count; i++) {
        const char *path = listing->temporaries[i];
        cli_file_state state;
        if ((watch->taken > 0 && vf_natural_order(path, watch->files[watch->taken - 1].path) < 0) ||
            !cli_examine_file(path, &state))
            continue;
        if (fabs((double)(time(NULL) % INT32_MAX) - 1e-9 * (double)state.written) <
            1 + ABANDONED * watch->settle_seconds) {
            watch->active = omp_get_wtime();
            return path;
        }
    }
    return NULL;
}

static bool is_complete(const cli_watch *watch, cli_watched *file)
{
    if (!file->changed)
        return true;
    if (!has_lasted(watch, file, 1) || (!watch->idle && omp_get_wtime() < file->retry_at))
        return false;
    /* A file that is followed by its own name may well stay open between its frames. */
    const bool open =
        strcmp(file->path, watch->arguments->operands[0]) != 0 && cli_is_being_written(file->path);
    const bool holes = !open && cli_has_holes(file->path);
    if ((open || holes) && !file->told && has_lasted(watch, file, ABANDONED)) {
        cli_say(watch->exchange, "%s %s", file->path,
                open ? "is still open for writing"
                     : "has holes: it is sparse, or not yet filled in");
        file->told = true;
    }
    return !open && (!holes || has_lasted(watch, file, SPARSE));
}

/* Until a first frame is taken, any name in a folder might be that of the frames. */
static vf_status check_one_series(const cli_watch *watch, bool *settled)
{
    const cli_watched *first = NULL;
    for (const cli_watched *file = watch->files; file < watch->files + watch->count; file++) {
        *settled &= cli_same_series(watch->files[0].path, file->path);
        if (!has_lasted(watch, file, ABANDONED))
            continue;
        first = first ? first : file;
        if (!cli_same_series(first->path, file->path))
            return vf_fail(VF_ERROR_INPUT,
                           "%s and %s are not named alike; give a pattern, in quotes, that matches "
                           "only the frames",
                           first->path, file->path);
    }
    return VF_OK;
}

static vf_status judge(cli_watch *watch, const cli_listing *listing)
{
    const char *temporary = find_temporary(watch, listing);
    const int taken = watch->taken;
    bool settled = true;
    watch->idle = watch->idle_seconds > 0 && omp_get_wtime() - watch->active >=
                                                 fmax(watch->idle_seconds, watch->settle_seconds);
    if (listing->of_folder && taken == 0 && watch->count > 0)
        TRY(check_one_series(watch, &settled));
    for (watch->ready = taken > 0 ? taken - 1 : 0; settled && watch->ready < watch->count;
         watch->ready++) {
        cli_watched *file = &watch->files[watch->ready];
        if ((temporary && vf_natural_order(temporary, file->path) < 0) || !is_complete(watch, file))
            break;
    }
    if (taken > 0 && watch->ready > taken &&
        vf_natural_order(watch->files[taken].path, watch->files[taken - 1].path) < 0)
        return vf_fail(VF_ERROR_INPUT,
                       "%s came after the later %s had been tracked; give a longer --settle, or a "
                       "pattern that leaves it out",
                       watch->files[taken].path, watch->files[taken - 1].path);
    return VF_OK;
}

static vf_status look_alone(cli_watch *watch)
{
    const double started = omp_get_wtime();
    cli_listing listing;
    watch->active = watch->active > 0 ? watch->active : started;
    vf_status status = cli_list_files(watch->arguments, &listing);
    if (status == VF_OK)
        status = refresh(watch, &listing);
    if (status == VF_OK)
        status = judge(watch, &listing);
    cli_free_listing(&listing);
    watch->pause_seconds = 10 * (omp_get_wtime() - started); /* spares a large folder's server */
    return status;
}

vf_status cli_watch_look(cli_watch *watch)
{
    const vf_exchange *exchange = watch->exchange;
    const bool first = exchange->rank == 0;
    TRY(vf_agree(exchange, first ? look_alone(watch) : VF_OK));
    int64_t news[] = {first ? watch->ready : 0, first && watch->count > watch->ready,
                      first && watch->taken > 0 && watch->files[watch->taken - 1].changed,
                      first && watch->idle, first ? (int64_t)(1e6 * watch->pause_seconds) : 0};
    TRY(vf_sum_over_ranks(exchange, news, sizeof news / sizeof *news, NULL));
    watch->ready = (int)news[0];
    watch->more = news[1];
    watch->last_changed = news[2];
    watch->idle = news[3];
    watch->pause_seconds = 1e-6 * (double)news[4];
    if (!first)
        drop(watch, watch->taken, watch->count);
    for (int file = watch->taken; exchange->size > 1 && file < watch->ready; file++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s", first ? watch->files[file].path : "");
        TRY(vf_share_text(exchange, path));
        TRY(vf_agree(exchange, first ? VF_OK : append(watch, path, (cli_watched){0})));
    }
    return VF_OK;
}

void cli_watch_take(cli_watch *watch, int end)
{
    for (int file = watch->taken > 0 ? watch->taken - 1 : 0; file < end; file++)
        watch->files[file].changed = false;
    watch->taken = end;
}

vf_status cli_watch_put_off(cli_watch *watch, int file)
{
    cli_watched *unread = &watch->files[file];
    const bool abandoned = watch->exchange->rank == 0 && file + 1 < watch->count &&
                           has_lasted(watch, unread, ABANDONED);
    TRY(vf_agree(watch->exchange, abandoned ? VF_ERROR_INPUT : VF_OK));
    if (!unread->told)
        cli_say(watch->exchange, "waiting: %s", vf_error_message());
    unread->told = true;
    unread->retry_at = omp_get_wtime() + watch->settle_seconds;
    return VF_OK;
}

/* Every rank sleeps, since one that waited in MPI would spin. */
void cli_watch_pause(const cli_watch *watch)
{
    usleep((useconds_t)(1e6 *
                        fmin(fmax(watch->pause_seconds, least_pause_seconds), most_pause_seconds)));
}

void cli_watch_review(const cli_watch *watch)
{
    for (int i = 0; watch->exchange->rank == 0 && i < watch->taken; i++) {
        cli_file_state state;
        const cli_watched *file = &watch->files[i];
        if (file->changed ||
            (cli_examine_file(file->path, &state) && !cli_same_state(state, file->state))) {
            cli_say(watch->exchange, "warning: %s changed after it was tracked; --resume checks it",
                    file->path);
            break;
        }
    }
    if (watch->count > watch->taken)
        cli_say(watch->exchange, "warning: the run stops before %s%s",
                watch->files[watch->taken].path, watch->idle ? ", which is not complete" : "");
}

void cli_watch_close(cli_watch *watch)
{
    drop(watch, 0, watch->count);
    free(watch->files);
}
