/* Names the files that `render` writes, and checks that it may. */
#include "cli/render/files.h"

#include "io/output.h"
#include "io/try.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(strchr(text, 0) - strlen(end), end) == 0;
}

/* Takes %d, %4d or %04d, and returns what follows; or NULL. */
static const char *take_number(const char *percent, int *digits)
{
    const char *at = percent + 1 + (percent[1] == '0');
    *digits = isdigit((unsigned char)*at) ? *at++ - '0' : 0;
    return *at == 'd' ? at + 1 : NULL;
}

static bool split_pattern(const char *pattern, render_files *files)
{
    char *to = files->before;
    while (*pattern) {
        if (pattern[0] != '%' || pattern[1] == '%') {
            *to++ = *pattern;
            pattern += *pattern == '%' ? 2 : 1;
            continue;
        }
        pattern = files->numbered ? NULL : take_number(pattern, &files->digits);
        if (!pattern)
            return false;
        files->numbered = true;
        to = files->after;
    }
    return !strchr(files->after, '/');
}

/* out/%04d.png gives out/movie.mp4, and out/foam_%04d.png gives out/foam.mp4. */
static vf_status name_movie(const cli_arguments *arguments, render_files *files)
{
    const char *given = cli_text(arguments, "movie"), *name = basename(files->before);
    if (given && strcasecmp(given, "none") == 0)
        return VF_OK;
    if (given && !ends_with(given, ".mp4"))
        return vf_fail(VF_ERROR_INPUT, "--movie takes none or a name that ends in .mp4, not '%s'",
                       given);
    if (given)
        return vf_format_path(files->movie, "%s", given);
    const char *end = strchr(name, 0);
    while (end > name && strchr("_-. ", end[-1]))
        end--;
    return vf_format_path(files->movie, "%.*s%s.mp4", (int)(end - files->before), files->before,
                          end == name ? "movie" : "");
}

vf_status render_name_files(const cli_arguments *arguments, render_files *files)
{
    const char *pattern = cli_text(arguments, "path");
    *files = (render_files){.rate = 30, .overwrite = cli_given(arguments, "overwrite")};
    if (!pattern)
        return vf_fail(VF_ERROR_INPUT, "the pictures need a name: give 'path' in [output], or -o");
    if (strlen(pattern) >= PATH_MAX || !split_pattern(pattern, files) ||
        !ends_with(pattern, ".png"))
        return vf_fail(VF_ERROR_INPUT,
                       "--path takes a name that ends in .png, with at most one number such as "
                       "%%04d after its folders and with %%%% for a percent sign, not '%.300s'",
                       pattern);
    TRY(cli_real(arguments, "fps", &files->rate));
    if (!(files->rate >= 0.01 && files->rate <= 1000))
        return vf_fail(VF_ERROR_INPUT, "--fps takes 0.01 to 1000, not %g", files->rate);
    return name_movie(arguments, files);
}

vf_status render_picture_path(const render_files *files, int64_t frame, char *path)
{
    if (!files->numbered)
        return vf_format_path(path, "%s", files->before);
    return vf_format_path(path, "%s%0*" PRId64 "%s", files->before, files->digits, frame,
                          files->after);
}

static vf_status make_folders(const char *path)
{
    char folder[PATH_MAX];
    struct stat about;
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        TRY(vf_format_path(folder, "%.*s", (int)(slash - path), path));
        if (stat(folder, &about) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return vf_fail(VF_ERROR_INPUT, "cannot make the folder %s: %s", folder,
                           strerror(errno));
    }
    return VF_OK;
}

/* An input is looked for only among files that exist, so a new movie costs one look a frame. */
static vf_status check(const cli_arguments *arguments, const render_files *files, const char *path)
{
    const char *mask = cli_text(arguments, "mask");
    TRY(vf_output_check(path, files->overwrite, arguments->operands, arguments->operand_count));
    return mask ? vf_output_check(path, files->overwrite, &mask, 1) : VF_OK;
}

vf_status render_clear_the_way(const cli_arguments *arguments, render_files *files)
{
    char path[PATH_MAX];
    if (files->frames > 1 && !files->numbered)
        return vf_fail(VF_ERROR_INPUT,
                       "--path needs a number, as in %%04d.png, for %" PRId64 " frames",
                       files->frames);
    if (files->frames == 1 && !cli_given(arguments, "movie"))
        *files->movie = 0;
    for (int64_t frame = 0; frame < files->frames; frame++) {
        TRY(render_picture_path(files, frame, path));
        if (frame == 0)
            TRY(make_folders(path));
        TRY(check(arguments, files, path));
    }
    if (!*files->movie)
        return VF_OK;
    TRY(make_folders(files->movie));
    return check(arguments, files, files->movie);
}
