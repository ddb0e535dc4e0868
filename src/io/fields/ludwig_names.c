/* The names of Ludwig's files. */
#include "io/fields/ludwig_names.h"

#include "io/source.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define THREE "[0-9][0-9][0-9]"
#define PARTS "." THREE "-" THREE

enum { PARTS_BYTES = sizeof ".001-002" - 1 };

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, 0) == 0;
}

bool vf_parse_ludwig_name(const char *path, vf_ludwig_name *name)
{
    const char *parts = path + strlen(path) - vf_least(PARTS_BYTES, (int64_t)strlen(path));
    const char *stub_end = NULL;
    *name = (vf_ludwig_name){.kind = VF_LUDWIG_DATA};
    if (matches("?*" PARTS ".meta", path)) {
        name->kind = VF_LUDWIG_OLD_META;
        stub_end = parts -= strlen(".meta");
    } else if (matches("?*-metadata" PARTS, path)) {
        name->kind = VF_LUDWIG_JSON;
        stub_end = parts - strlen("-metadata");
    } else if (matches("?*-" THREE THREE THREE PARTS, path) ||
               matches("?*-" THREE THREE "[0-9][0-9]" PARTS, path)) {
        stub_end = memrchr(path, '-', (size_t)(parts - path));
        name->step_digits = (int)(parts - stub_end - 1);
        name->step = strtoll(stub_end + 1, NULL, 10);
    } else {
        return false;
    }
    char *dash = NULL;
    const int64_t first = strtol(parts + 1, &dash, 10), second = strtol(dash + 1, NULL, 10);
    name->stub_bytes = (int)(stub_end - path);
    name->part = (int)vf_least(first, second);
    name->parts = (int)vf_most(first, second);
    return name->part > 0;
}

int vf_drop_companion_files(const char **paths, int count)
{
    /* What is read first: the first part of a frame or, if no frame is named, of the metadata. */
    bool has_data = false, has_first[2] = {0};
    vf_ludwig_name name;
    for (int i = 0; i < count; i++)
        if (vf_parse_ludwig_name(paths[i], &name)) {
            has_data |= name.kind == VF_LUDWIG_DATA;
            has_first[name.kind == VF_LUDWIG_DATA] |= name.part == 1;
        }
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!has_first[has_data] || !vf_parse_ludwig_name(paths[i], &name) ||
            (name.part == 1 && (name.kind == VF_LUDWIG_DATA) == has_data))
            paths[kept++] = paths[i];
    return kept;
}
