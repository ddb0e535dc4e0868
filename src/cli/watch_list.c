/* Lists the files of a folder or pattern that may be frames. */
#include "cli/watch_list.h"

#include "io/file_names.h"
#include "io/output.h"
#include "io/source.h"
#include "io/try.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const temporary_names[] = {
    "*[._-]tmp",  "*[._-]tmp[._-]*", "*[._-]temp",   "*.temp.*",  "*.part", "*.partial",
    "*.filepart", "*.crdownload",    "*.incomplete", "*.writing", "*~",     NULL};

/* Only in a folder: a pattern may ask for these. */
static const char *const other_names[] = {"tmp*",   "*.log", "*.out",    "*.err",
                                          "*.json", "*.xmf", "*.xdmf",   "*.done",
                                          "*.lock", "*.md5", "*.sha256", NULL};

static bool matches(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

/* `own` itself, or a name such as `own`.1f.tmp beside it. */
static bool belongs_to(const char *path, const char *own)
{
    const char *name = basename(path), *own_name = basename(own);
    const size_t length = strlen(own_name);
    return strncmp(name, own_name, length) == 0 && (!name[length] || name[length] == '.') &&
           vf_in_same_folder(path, own);
}

static bool is_named_by_option(const cli_arguments *arguments, const char *path)
{
    for (const char *const *option =
             CLI_NAMES("output", "save-labels", "mask", "times", "shear-offsets");
         *option; option++)
        if (cli_given(arguments, *option) && belongs_to(path, cli_text(arguments, *option)))
            return true;
    return false;
}

/* A name that exists stands for itself, whatever letters it holds. */
static vf_status make_pattern(const char *operand, bool *of_folder, char pattern[2 * PATH_MAX])
{
    struct stat about;
    const bool exists = stat(operand, &about) == 0;
    if (strlen(operand) + 2 >= PATH_MAX)
        return vf_fail(VF_ERROR_INPUT, "path too long: %.80s...", operand);
    char *end = pattern;
    for (const char *letter = operand; *letter; *end++ = *letter++)
        if (exists && strchr("*?[\\", *letter))
            *end++ = '\\';
    *of_folder = exists && S_ISDIR(about.st_mode);
    stpcpy(end, !*of_folder ? "" : *basename(operand) ? "/*" : "*");
    return VF_OK;
}

static int is_fatal(const char *folder, int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return 0;
    return (int)vf_fail(VF_ERROR_INPUT, "cannot list %s: %s", folder, strerror(error));
}

vf_status cli_list_files(const cli_arguments *arguments, cli_listing *listing)
{
    char pattern[2 * PATH_MAX];
    *listing = (cli_listing){0};
    TRY(make_pattern(arguments->operands[0], &listing->of_folder, pattern));
    const int result = glob(pattern, GLOB_NOSORT, is_fatal, &listing->found);
    if (result == GLOB_ABORTED)
        return VF_ERROR_INPUT;
    const size_t count = listing->found.gl_pathc;
    listing->frames = calloc(2 * count + 1, sizeof *listing->frames);
    if (result == GLOB_NOSPACE || !listing->frames)
        return vf_out_of_memory();
    listing->temporaries = listing->frames + count;
    for (size_t i = 0; i < count; i++) {
        const char *path = listing->found.gl_pathv[i], *name = basename(path);
        const bool other =
            listing->of_folder && (isnan(vf_number_in_name(name, 0)) || matches(name, other_names));
        if (other || is_named_by_option(arguments, path))
            continue;
        if (matches(name, temporary_names))
            listing->temporaries[listing->temporary_count++] = path;
        else
            listing->frames[listing->frame_count++] = path;
    }
    vf_sort_naturally(listing->temporaries, listing->temporary_count);
    vf_sort_naturally(listing->frames, listing->frame_count);
    listing->frame_count = vf_drop_companion_files(listing->frames, listing->frame_count);
    return VF_OK;
}

void cli_free_listing(cli_listing *listing)
{
    globfree(&listing->found);
    free(listing->frames);
}

static const char *skip_number(const char *text)
{
    while (isdigit((unsigned char)text[*text == '.']))
        text++;
    return text;
}

bool cli_same_series(const char *first, const char *second)
{
    for (;; first++, second++) {
        if (isdigit((unsigned char)*first) && isdigit((unsigned char)*second)) {
            first = skip_number(first);
            second = skip_number(second);
        }
        if (*first != *second || !*first)
            return *first == *second;
    }
}
