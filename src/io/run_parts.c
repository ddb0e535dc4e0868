/* The folder of a run's parts. */
#include "io/run_parts.h"

#include "io/ranks.h"
#include "io/run_join.h"
#include "io/run_lock.h"
#include "io/run_reader.h"
#include "io/try.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char draft_stem[] = "draft";

static bool is_first_rank(const vf_run_parts *parts)
{
    return parts->exchange->rank == 0;
}

static bool has_first_part(const vf_run_parts *parts)
{
    char path[PATH_MAX];
    return vf_part_path(parts->folder, 0, path) == VF_OK && access(path, F_OK) == 0;
}

static int is_part(const struct dirent *entry)
{
    const size_t digits = strspn(entry->d_name, "0123456789");
    return digits >= 8 && strcmp(entry->d_name + digits, ".h5") == 0;
}

static vf_status remove_part(const vf_run_parts *parts, int64_t part)
{
    char path[PATH_MAX];
    TRY(vf_part_path(parts->folder, part, path));
    if (unlink(path) != 0 && errno != ENOENT)
        return vf_fail(VF_ERROR_IO, "cannot remove %s: %s", path, strerror(errno));
    return VF_OK;
}

/* From the last one down, so that an interruption leaves no gap. */
static vf_status remove_parts_from(const vf_run_parts *parts, int64_t first)
{
    struct dirent **entries = NULL;
    int count = scandir(parts->folder, &entries, is_part, alphasort);
    if (count < 0)
        return vf_fail(VF_ERROR_IO, "cannot list %s: %s", parts->folder, strerror(errno));
    vf_status status = VF_OK;
    while (count-- > 0) {
        const int64_t part = strtoll(entries[count]->d_name, NULL, 10);
        if (status == VF_OK && part >= first)
            status = remove_part(parts, part);
        free(entries[count]);
    }
    free(entries);
    return status;
}

/* Those of dead writers too, and the files that MPI keeps beside them. */
static void remove_drafts(const vf_run_parts *parts)
{
    DIR *folder = opendir(parts->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strncmp(entry->d_name, draft_stem, strlen(draft_stem)) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
}

/* `found` gets the counts of parts and frames, and whether the first is the finished file. */
static vf_status find_saved(const vf_run_parts *parts, int64_t found[3])
{
    vf_run run;
    vf_status status = vf_run_open(parts->folder, &run);
    if (status == VF_OK && run.version < VF_RUN_VERSION)
        status = vf_fail(VF_ERROR_INPUT,
                         "it has format %d, which lacks merges and splits and was matched by "
                         "another method; it can still be read, but to add frames track them all "
                         "again, under another name or with --overwrite",
                         run.version);
    if (status == VF_OK && run.chain->first_frame != 0)
        status = vf_fail(VF_ERROR_INPUT, "it is a lone part, which lacks the first frames");
    if (status == VF_OK) {
        found[0] = run.chain->count;
        found[1] = run.tables[0].rows;
        found[2] = run.chain->from_finished;
    }
    vf_run_close(&run);
    return status == VF_OK
               ? VF_OK
               : vf_fail(status, "cannot resume %s: %s", parts->path, vf_error_message());
}

static vf_status claim_folder(vf_run_parts *parts, int64_t found[3])
{
    TRY(vf_run_lock(parts->path, parts->folder, &parts->lock));
    remove_drafts(parts);
    const bool unfinished = has_first_part(parts), finished = access(parts->path, F_OK) == 0;
    if (parts->mode == VF_RUN_RESUME && (unfinished || finished))
        return find_saved(parts, found);
    if (parts->mode == VF_RUN_REFUSE && unfinished)
        return vf_fail(VF_ERROR_INPUT,
                       "%s holds an unfinished run; give --resume to go on with it, or --overwrite "
                       "to replace it",
                       parts->folder);
    if (parts->mode == VF_RUN_REFUSE && finished)
        return vf_fail(VF_ERROR_INPUT,
                       "%s exists; give --overwrite to replace it, or --resume to add new frames",
                       parts->path);
    return VF_OK;
}

vf_status vf_run_parts_open(const vf_exchange *exchange, const char *path, vf_run_mode mode,
                            vf_run_parts *parts)
{
    *parts = (vf_run_parts){.exchange = exchange, .path = path, .mode = mode, .lock = -1};
    TRY(vf_format_path(parts->folder, "%s" VF_PARTS_SUFFIX, path));
    /* Open MPI names a semaphore after the file, which a killed writer could leave taken. */
    char stem[PATH_MAX];
    TRY(vf_format_path(stem, "%s/%s", parts->folder, draft_stem));
    TRY(vf_temporary_name(exchange, stem, parts->draft));
    int64_t found[3] = {0};
    vf_status status =
        vf_agree(exchange, is_first_rank(parts) ? claim_folder(parts, found) : VF_OK);
    if (status == VF_OK)
        status = vf_sum_over_ranks(exchange, found, 3, NULL);
    if (status != VF_OK)
        return vf_run_parts_close(parts, status);
    parts->saved = (vf_run_saved){found[0], found[1]};
    parts->extends_finished = found[2];
    return VF_OK;
}

/* The parts of a run that is being replaced stay until there is something newer. */
vf_status vf_run_parts_name_draft(const vf_run_parts *parts)
{
    char path[PATH_MAX];
    if (!parts->swept)
        TRY(remove_parts_from(parts, parts->saved.parts));
    TRY(vf_part_path(parts->folder, parts->saved.parts, path));
    return vf_output_rename(parts->draft, path);
}

void vf_run_parts_count(vf_run_parts *parts, int64_t frames)
{
    parts->swept = true;
    parts->saved.parts++;
    parts->saved.frames += frames;
}

vf_status vf_run_parts_go_back(vf_run_parts *parts, vf_run_saved saved)
{
    parts->saved = saved;
    const bool added = is_first_rank(parts) && parts->swept;
    return vf_agree(parts->exchange, added ? remove_parts_from(parts, saved.parts) : VF_OK);
}

/* To free a large file's pages takes a third as long as to write them. A part that stays is met
 * again by remove_parts_from. */
static void remove_later_parts(const vf_run_parts *parts, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(dynamic) if (parts->saved.parts > 2)
    for (int64_t part = 1; part < parts->saved.parts; part++)
        (void)remove_part(parts, part);
}

/* Once part 0 has gone, the finished file starts the chain, and no other part follows on. */
static vf_status put_in_place(const vf_run_parts *parts, int threads)
{
    char only[PATH_MAX];
    TRY(vf_part_path(parts->folder, 0, only));
    if (parts->saved.parts > 1 || !parts->extends_finished) {
        TRY(vf_output_check(parts->path, parts->mode != VF_RUN_REFUSE, NULL, 0));
        TRY(vf_output_rename(parts->saved.parts > 1 ? parts->draft : only, parts->path));
    }
    TRY(remove_part(parts, 0));
    remove_later_parts(parts, threads);
    return remove_parts_from(parts, 1);
}

vf_status vf_run_parts_publish(vf_run_parts *parts, const vf_run_header *header, int threads)
{
    if (parts->saved.parts > 1)
        TRY(vf_run_join(parts->exchange, parts->folder, parts->saved.frames, header, parts->draft));
    return vf_agree(parts->exchange, is_first_rank(parts) ? put_in_place(parts, threads) : VF_OK);
}

vf_status vf_run_parts_close(vf_run_parts *parts, vf_status status)
{
    if (status != VF_OK && parts->saved.frames > 0) {
        const bool in_parts = parts->saved.parts > 1 || !parts->extends_finished;
        (void)vf_fail(status, "%s (frames 0 to %" PRId64 " are kept in %s)", vf_error_message(),
                      parts->saved.frames - 1, in_parts ? parts->folder : parts->path);
    }
    if (parts->lock >= 0) {
        remove_drafts(parts);
        vf_run_unlock(parts->folder, parts->lock);
    }
    parts->lock = -1;
    return status;
}
