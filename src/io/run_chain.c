/* The files that hold a run. */
#include "io/run_chain.h"

#include "io/output.h"
#include "io/run_stamps.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATTEMPTS = 4 };

vf_status vf_part_path(const char *folder, int64_t part, char path[PATH_MAX])
{
    return vf_format_path(path, "%s/%08" PRId64 ".h5", folder, part);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

vf_status vf_chain_name(vf_run_chain *chain, const char *path)
{
    struct stat about;
    int length = (int)strnlen(path, PATH_MAX);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const int stem = length - (int)strlen(VF_PARTS_SUFFIX);
    chain->prefers_parts = stem > 0 && strstr(path + stem, VF_PARTS_SUFFIX) == path + stem &&
                           (stat(path, &about) != 0 || S_ISDIR(about.st_mode));
    TRY(vf_format_path(chain->finished, "%.*s", chain->prefers_parts ? stem : PATH_MAX, path));
    return vf_format_path(chain->folder, "%s" VF_PARTS_SUFFIX, chain->finished);
}

static vf_status piece_path(const vf_run_chain *chain, int64_t number, char *path)
{
    return number == 0 && chain->from_finished ? vf_format_path(path, "%s", chain->finished)
                                               : vf_part_path(chain->folder, number, path);
}

vf_status vf_chain_blame(const vf_run_chain *chain, const vf_chain_link *link, vf_status status)
{
    char path[PATH_MAX];
    if (status == VF_OK)
        return VF_OK;
    TRY(piece_path(chain, link - chain->links, path));
    return vf_fail(status, "%s: %s", path, vf_error_message());
}

static vf_status make_room(vf_run_chain *chain)
{
    if (chain->count + 2 <= chain->capacity)
        return VF_OK;
    const int64_t capacity = 2 * chain->count + 2;
    vf_chain_link *links = realloc(chain->links, capacity * sizeof *links);
    if (!links)
        return vf_out_of_memory();
    chain->links = links;
    chain->capacity = capacity;
    return VF_OK;
}

/* A part that does not follow on was left by a writer that died after it had joined the parts. */
static vf_status append(vf_run_chain *chain, const char *path, bool *follows)
{
    vf_chain_link *link = &chain->links[chain->count];
    int64_t rows[VF_RUN_TABLES] = {0}, first_frame = 0;
    vf_run_piece piece;
    link->stamp = vf_stamp_file(path).digest;
    vf_status status = vf_piece_open(path, &piece);
    if (status == VF_OK)
        status = vf_piece_measure(&piece, rows, &first_frame);
    vf_piece_close(&piece);
    TRY(vf_chain_blame(chain, link, status));
    if (chain->count == 0)
        chain->first_frame = first_frame;
    *follows = first_frame == chain->first_frame + link->first_rows[0];
    for (int table = 0; table < VF_RUN_TABLES; table++)
        link[1].first_rows[table] = link->first_rows[table] + rows[table];
    chain->count += *follows;
    return VF_OK;
}

/* Leaves the last file that it tried in `path`. */
static vf_status scan(vf_run_chain *chain, char *path)
{
    TRY(vf_part_path(chain->folder, 0, path));
    const bool has_first_part = exists(path), has_finished = exists(chain->finished);
    if (!has_first_part && !has_finished && exists(chain->folder))
        return vf_fail(VF_ERROR_INPUT, "%s: the run has saved no frame yet", chain->finished);
    chain->from_finished = !has_first_part || (has_finished && !chain->prefers_parts);
    chain->passed_over_parts = chain->from_finished && has_first_part;
    TRY(make_room(chain));
    chain->links[0] = (vf_chain_link){0};
    for (bool follows = true; follows;) {
        TRY(make_room(chain));
        TRY(piece_path(chain, chain->count, path));
        if (chain->count > 0 && (chain->passed_over_parts || !exists(path)))
            break;
        TRY(append(chain, path, &follows));
    }
    return VF_OK;
}

static void forget_pieces(vf_run_chain *chain)
{
    for (int slot = 0; slot < VF_OPEN_PIECES; slot++)
        vf_piece_close(&chain->pieces[slot]);
    chain->count = 0;
}

/* A writer renames the finished file into place before it removes any part. */
vf_status vf_chain_find(vf_run_chain *chain)
{
    for (int attempt = 1;; attempt++) {
        char path[PATH_MAX];
        const uint32_t before = vf_stamp_file(chain->finished).digest;
        forget_pieces(chain);
        const vf_status status = scan(chain, path);
        const bool disturbed =
            vf_stamp_file(chain->finished).digest != before || (status != VF_OK && !exists(path));
        if (!disturbed || attempt == ATTEMPTS)
            return status;
    }
}

void vf_chain_close(vf_run_chain *chain)
{
    forget_pieces(chain);
    free(chain->links);
}

int64_t vf_chain_place(const vf_run_chain *chain, int table, int64_t row)
{
    int64_t place = 0;
    for (int64_t end = chain->count; end - place > 1;) {
        const int64_t middle = place + (end - place) / 2;
        *(chain->links[middle].first_rows[table] <= row ? &place : &end) = middle;
    }
    return place;
}

/* Leaves `piece` NULL if its file has gone or been replaced. */
static vf_status open_piece(vf_run_chain *chain, int64_t number, vf_run_piece **piece)
{
    const int slot = (int)(number % VF_OPEN_PIECES);
    *piece = &chain->pieces[slot];
    if ((*piece)->file > 0 && chain->opened[slot] == number)
        return VF_OK;
    char path[PATH_MAX];
    vf_piece_close(*piece);
    TRY(piece_path(chain, number, path));
    const vf_status status = vf_piece_open(path, *piece);
    chain->opened[slot] = number;
    const bool same = vf_stamp_file(path).digest == chain->links[number].stamp;
    if (same && status == VF_OK)
        return VF_OK;
    vf_piece_close(*piece);
    *piece = NULL;
    return same ? vf_chain_blame(chain, &chain->links[number], status) : VF_OK;
}

/* Whether each table has as many rows before the old end as it had then. */
static vf_status continues(vf_run_chain *chain, const vf_chain_link *end, bool *same)
{
    const int64_t frames = end->first_rows[0], place = vf_chain_place(chain, 0, frames);
    const vf_chain_link *link = &chain->links[place];
    vf_run_piece *piece = NULL;
    TRY(open_piece(chain, place, &piece));
    *same = piece != NULL;
    for (int table = 0; *same && table < VF_RUN_TABLES; table++) {
        int64_t row = 0;
        TRY(vf_piece_find_frame(piece, table, link[1].first_rows[table] - link->first_rows[table],
                                chain->first_frame + frames, &row));
        *same = link->first_rows[table] + row == end->first_rows[table];
    }
    return VF_OK;
}

static vf_status find_again(vf_run_chain *chain)
{
    const vf_chain_link end = chain->links[chain->count];
    bool same = false;
    chain->prefers_parts = false;
    TRY(vf_chain_find(chain));
    TRY(continues(chain, &end, &same));
    return same ? VF_OK
                : vf_fail(VF_ERROR_INPUT, "%s was replaced while it was read", chain->finished);
}

vf_status vf_chain_open_at(vf_run_chain *chain, int table, int64_t row, vf_run_piece **piece,
                           const vf_chain_link **link)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const int64_t place = vf_chain_place(chain, table, row);
        *link = &chain->links[place];
        TRY(open_piece(chain, place, piece));
        if (*piece)
            return VF_OK;
        TRY(find_again(chain));
    }
    (void)vf_fail(VF_ERROR_INPUT, "%s keeps changing while it is read", chain->finished);
    return VF_ERROR_INPUT;
}
