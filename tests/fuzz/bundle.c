/* Unpacks a fuzzer's input into files. */
#include "bundle.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 40 };

static char folder[BUNDLE_LINE_BYTES - NAME_BYTES - 2];
static int64_t accepted;

static void remove_folder(void)
{
    rmdir(folder);
}

static void make_folder(void)
{
    snprintf(folder, sizeof folder, "%s/fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        abort();
}

static void write_file(const char *path, const char *bytes, size_t size)
{
    if (fnmatch("*.h5", path, 0) == 0) {
        char *script = strndup(bytes, size);
        build_hdf5(path, script);
        free(script);
        return;
    }
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static const char *next_mark(const char *at, const char *end)
{
    const char *mark = memmem(at, (size_t)(end - at), "\n@", 2);
    return mark ? mark : end;
}

/* The length of the plain name that follows a mark, or 0. */
static int name_length(const char *mark, const char *end)
{
    char name[NAME_BYTES + 1] = "";
    memcpy(name, mark + 2, (size_t)(end - mark - 2 < NAME_BYTES ? end - mark - 2 : NAME_BYTES));
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-");
    return name[length] == '\n' && *name != '.' ? (int)length : 0;
}

static const char *next_file(const char *at, const char *end)
{
    for (at = next_mark(at, end); at < end && !name_length(at, end);)
        at = next_mark(at + 1, end);
    return at;
}

void with_bundle(const uint8_t *data, size_t size, bool (*use)(bundle *files))
{
    const char *start = (const char *)data, *end = start + size;
    if (size == 0 || memmem(data, size, "\211HDF", 4))
        return;
    if (!*folder)
        make_folder();
    bundle files = {0};
    const char *at = next_file(start, end);
    memcpy(files.options, start, (size_t)(at - start < BUNDLE_LINE_BYTES ? at - start : 0));
    while (at < end && files.count < BUNDLE_FILES) {
        const int length = name_length(at, end);
        const char *content = at + 2 + length + 1;
        char *path = files.paths[files.count++];
        snprintf(path, BUNDLE_LINE_BYTES, "%s/%.*s", folder,
                 length < NAME_BYTES ? length : NAME_BYTES, at + 2);
        at = next_file(content, end);
        write_file(path, content, (size_t)(at - content));
    }
    accepted += files.count > 0 && use(&files);
    for (int i = 0; i < files.count; i++)
        unlink(files.paths[i]);
}

const char *bundle_option(const bundle *files, const char *key, char *value)
{
    const char *at = strstr(files->options, key);
    if (!at)
        return NULL;
    at += strlen(key);
    snprintf(value, BUNDLE_LINE_BYTES, "%.*s", (int)strcspn(at, " "), at);
    return value;
}

int64_t bundles_accepted(void)
{
    return accepted;
}
