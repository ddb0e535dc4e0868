/* Finds the lines of a file that a message of the library speaks of. */
#include "io/points/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 2, PLACE_BYTES = 64 };

/* The number that follows `label` where that starts a word, as in "row 7". */
static bool find_number(const char *message, const char *label, int64_t *number)
{
    for (const char *at = message; (at = strstr(at, label)); at++) {
        const char *digits = at + strlen(label);
        char *end = NULL;
        *number = strtoll(digits, &end, 10);
        if (end != digits && (at == message || !isalpha((unsigned char)at[-1])))
            return true;
    }
    return false;
}

/* The row that the message names, or the first rows with the id that it names. */
static int find_rows(vf_point_source *source, const char *message, int64_t rows[MOST_ROWS])
{
    if (find_number(message, "row ", &rows[0]))
        return rows[0] >= 0 && rows[0] < source->count;
    int64_t id = 0;
    vf_points all;
    if (!source->has_ids || !find_number(message, "id ", &id) ||
        vf_point_source_read(source, 0, 1, &all) != VF_OK)
        return 0;
    int found = 0;
    for (int64_t row = 0; row < all.count && found < MOST_ROWS; row++)
        if (all.ids[row] == id)
            rows[found++] = row;
    return found;
}

static void find_place(vf_point_source *source, const char *message, char place[PLACE_BYTES])
{
    const vf_point_file *file = &source->file;
    int64_t lines[MOST_ROWS];
    const int found = file->line_of ? find_rows(source, message, lines) : 0;
    for (int at = 0; at < found; at++)
        lines[at] = file->line_of(file, source->frame_in_file, lines[at]);
    if (found == 1)
        (void)snprintf(place, PLACE_BYTES, ", line %" PRId64, lines[0]);
    else if (found == 2)
        (void)snprintf(place, PLACE_BYTES, ", lines %" PRId64 " and %" PRId64, lines[0], lines[1]);
    else if (file->frames > 1)
        (void)snprintf(place, PLACE_BYTES, ", at its frame %" PRId64, source->frame_in_file);
}

vf_status vf_point_source_locate(vf_point_source *source, vf_status status)
{
    /* The search reads the frame again, and a failure there would replace the message. */
    char *message = status == VF_ERROR_INPUT ? strdup(vf_error_message()) : NULL;
    if (!message)
        return status;
    const char *path = source->path;
    char place[PLACE_BYTES] = "";
    find_place(source, message, place);
    (void)vf_fail(status, "%s%s: %s", path, place, message);
    free(message);
    return status;
}
