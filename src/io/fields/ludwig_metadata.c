/* Reads Ludwig's metadata: JSON, or the lines of text that older versions wrote. */
#include "io/fields/ludwig_metadata.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, RANK_NUMBERS = 10, RANK_SIZE_AT = 4, RANK_LOW_AT = 7 };

static vf_status lacks(const char *key)
{
    return vf_fail(VF_ERROR_INPUT, "Ludwig's metadata has no valid '%s'", key);
}

/* Goes by the key alone, wherever it is nested. */
static const cJSON *find(const cJSON *json, const char *key)
{
    for (const cJSON *item = json->child; item; item = item->next) {
        const cJSON *found =
            item->string && strcmp(item->string, key) == 0 ? item : find(item, key);
        if (found)
            return found;
    }
    return NULL;
}

static vf_status json_counts(const cJSON *json, const char *key, int count, int64_t *values)
{
    const cJSON *item = find(json, key);
    for (int i = 0; i < count; i++) {
        const double value = cJSON_GetNumberValue(count > 1 ? cJSON_GetArrayItem(item, i) : item);
        if (!(value >= 0 && value <= INT32_MAX))
            return lacks(key);
        values[i] = (int64_t)value;
    }
    return VF_OK;
}

static bool json_says(const cJSON *json, const char *key, const char *value)
{
    const char *found = cJSON_GetStringValue(find(json, key));
    return found && strcmp(found, value) == 0;
}

static vf_status parse_json(const cJSON *json, vf_ludwig_metadata *metadata)
{
    int64_t bytes = 0, count = 0;
    vf_site_box box;
    if (!json)
        return vf_fail(VF_ERROR_INPUT, "Ludwig's metadata is damaged or truncated: it is not JSON");
    TRY(json_counts(json, "System size (total)", 3, metadata->size));
    TRY(json_counts(json, "File size (sites)", 3, box.size));
    TRY(json_counts(json, "File offset (sites)", 3, box.low));
    TRY(json_counts(json, "Size (bytes)", 1, &bytes));
    TRY(json_counts(json, "Count", 1, &count));
    if (find(json, "Number of planes"))
        TRY(json_counts(json, "Number of planes", 1, &metadata->planes));
    metadata->site_bytes = bytes * count;
    metadata->big_endian = json_says(json, "Endianness", "BIG_ENDIAN");
    if (!vf_type_find(bytes == 1 || json_says(json, "MPI_Datatype", "MPI_INT") ? 'i' : 'f',
                      (size_t)bytes, &metadata->type))
        return lacks("Size (bytes)");
    return vf_mosaic_add(&metadata->blocks, box, 0);
}

static bool take_counts(const char **text, int count, int64_t *values)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtoll(*text, &end, 10);
        if (end == *text || values[i] < 0 || values[i] > INT32_MAX)
            return false;
        *text = end;
    }
    return true;
}

static vf_status line_counts(const char *text, const char *key, int count, int64_t *values)
{
    const char *at = strstr(text, key);
    return at && take_counts(&(const char *){at + strlen(key)}, count, values) ? VF_OK : lacks(key);
}

static vf_status parse_lines(const char *text, vf_ludwig_metadata *metadata)
{
    static const char order[] = "Write order:";
    int64_t big_endian = 0, numbers[RANK_NUMBERS];
    TRY(line_counts(text, "Data size per site (bytes):", 1, &metadata->site_bytes));
    TRY(line_counts(text, "is_bigendian():", 1, &big_endian));
    TRY(line_counts(text, "Total system size:", 3, metadata->size));
    TRY(line_counts(text, "Lees-Edwards planes:", 1, &metadata->planes));
    metadata->big_endian = big_endian;
    metadata->type = metadata->site_bytes % sizeof(double) == 1 ? VF_INT8 : VF_FLOAT64;
    const char *at = strstr(text, order);
    for (at = at ? at + strlen(order) : ""; take_counts(&at, RANK_NUMBERS, numbers);) {
        vf_site_box box;
        memcpy(box.size, numbers + RANK_SIZE_AT, sizeof box.size);
        memcpy(box.low, numbers + RANK_LOW_AT, sizeof box.low);
        TRY(vf_mosaic_add(&metadata->blocks, box, 0));
    }
    return metadata->blocks.count > 0 ? VF_OK : lacks(order);
}

vf_status vf_read_ludwig_metadata(const vf_source *file, vf_ludwig_metadata *metadata)
{
    if (file->file_bytes > MOST_BYTES)
        return vf_fail(VF_ERROR_INPUT, "this is too long to be Ludwig's metadata");
    char *text = calloc((size_t)file->file_bytes + 1, 1);
    if (!text)
        return vf_out_of_memory();
    vf_status status = vf_read_at(file->file, 0, file->file_bytes, text) ? VF_OK : vf_read_failed();
    if (status == VF_OK && text[strspn(text, " \t\r\n")] == '{') {
        cJSON *json = cJSON_Parse(text);
        status = parse_json(json, metadata);
        cJSON_Delete(json);
    } else if (status == VF_OK) {
        status = parse_lines(text, metadata);
    }
    free(text);
    return status;
}
