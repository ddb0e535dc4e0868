/* Output files that appear whole or not at all. */
#include "io/output.h"

#include "io/ranks.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static vf_status cannot_write(vf_status status, const char *path)
{
    return vf_fail(status, "cannot write %s: %s", path, strerror(errno));
}

vf_status vf_format_path(char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < PATH_MAX ? VF_OK : vf_fail(VF_ERROR_INPUT, "path too long: %.80s...", path);
}

/* The folder of a file, as a path that ends in a dot. */
static vf_status folder_of(const char *path, char *folder)
{
    return vf_format_path(folder, "%.*s.", (int)(basename(path) - path), path);
}

bool vf_in_same_folder(const char *path, const char *other)
{
    char folder[PATH_MAX];
    struct stat a, b;
    return folder_of(path, folder) == VF_OK && stat(folder, &a) == 0 &&
           folder_of(other, folder) == VF_OK && stat(folder, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

vf_status vf_output_check(const char *path, bool overwrite, const char *const *inputs,
                          int input_count)
{
    struct stat old;
    char folder[PATH_MAX];
    TRY(folder_of(path, folder));
    if (!*path)
        return vf_fail(VF_ERROR_INPUT, "the name of the output is empty");
    if (access(folder, W_OK | X_OK) != 0)
        return cannot_write(VF_ERROR_INPUT, path);
    if (stat(path, &old) != 0)
        return errno == ENOENT ? VF_OK : cannot_write(VF_ERROR_INPUT, path);
    if (!S_ISREG(old.st_mode))
        return vf_fail(VF_ERROR_INPUT, "the output %s is not a plain file", path);
    for (int i = 0; i < input_count; i++) {
        struct stat input;
        if (stat(inputs[i], &input) == 0 && input.st_dev == old.st_dev &&
            input.st_ino == old.st_ino)
            return vf_fail(VF_ERROR_INPUT, "the output %s is also an input; choose another name",
                           path);
    }
    if (!overwrite)
        return vf_fail(VF_ERROR_INPUT, "%s exists; give --overwrite to replace it", path);
    return VF_OK;
}

static vf_status create_empty(const vf_output *output)
{
    const int file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0 ? VF_OK : cannot_write(VF_ERROR_IO, output->path);
}

vf_status vf_temporary_name(const vf_exchange *exchange, const char *stem, char *path)
{
    int64_t stamp = exchange->rank == 0 ? (int64_t)time(NULL) * (1 << 22) + getpid() : 0;
    TRY(vf_sum_over_ranks(exchange, &stamp, 1, NULL));
    return vf_format_path(path, "%s.%" PRIx64 ".tmp", stem, (uint64_t)stamp);
}

vf_status vf_output_begin(const vf_exchange *exchange, const char *path, bool overwrite,
                          vf_output *output)
{
    const bool first = exchange->rank == 0;
    *output = (vf_output){.exchange = exchange, .overwrite = overwrite};
    TRY(vf_agree(exchange, first ? vf_output_check(path, overwrite, NULL, 0) : VF_OK));

    TRY(vf_format_path(output->path, "%s", path));
    TRY(vf_temporary_name(exchange, path, output->temporary));
    return vf_agree(exchange, first ? create_empty(output) : VF_OK);
}

static bool flush(const char *path, int flags)
{
    const int file = open(path, flags | O_CLOEXEC);
    const bool flushed = file >= 0 && fsync(file) == 0;
    return file >= 0 && close(file) == 0 && flushed;
}

/* Without the flushes, a power cut could leave the new name on a file with no data, or undo the
 * renaming and keep what came after. Not every system can flush a folder. */
vf_status vf_output_rename(const char *from, const char *to)
{
    char folder[PATH_MAX];
    TRY(folder_of(to, folder));
    if (!flush(from, O_WRONLY) || rename(from, to) != 0)
        return cannot_write(VF_ERROR_IO, to);
    (void)flush(folder, O_RDONLY);
    return VF_OK;
}

static vf_status publish(const vf_output *output)
{
    TRY(vf_output_check(output->path, output->overwrite, NULL, 0));
    return vf_output_rename(output->temporary, output->path);
}

vf_status vf_output_finish(const vf_output *output, vf_status status)
{
    status = vf_agree(output->exchange, status);
    if (output->exchange->rank == 0) {
        if (status == VF_OK)
            status = publish(output);
        if (status != VF_OK)
            (void)unlink(output->temporary);
    }
    return vf_agree(output->exchange, status);
}

bool vf_write_at(int descriptor, const void *bytes, size_t count, int64_t offset)
{
    for (size_t done = 0; done < count;) {
        const ssize_t put =
            pwrite(descriptor, (const char *)bytes + done, count - done, offset + (int64_t)done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put < 0 ? 0 : (size_t)put;
    }
    return true;
}
