/* Makes an MP4 with ffmpeg. No shell runs, and ffmpeg gets the pictures' bytes and not their names,
 * which it would read as patterns or addresses. */
#include "cli/render/files.h"

#include "cli/messages.h"
#include "io/host.h"
#include "io/output.h"
#include "io/try.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an errno. Players want even sides and the colours of HDTV. */
static int spawn(const render_files *files, const char *output, int input, pid_t *child)
{
    char rate[32], target[PATH_MAX + 8];
    snprintf(rate, sizeof rate, "%.9g", files->rate);
    snprintf(target, sizeof target, "file:%s", output);
    /* clang-format off */
    const char *const words[] = {
        "ffmpeg", "-loglevel", "error", "-y",
        "-f", "image2pipe", "-codec:v", "png", "-framerate", rate, "-i", "pipe:0",
        "-vf", "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709", "-colorspace", "bt709",
        "-pix_fmt", "yuv420p", "-q:v", "2", "-movflags", "+faststart", "-f", "mp4", target, NULL};
    /* clang-format on */
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool send_all(int channel, const char *bytes, size_t count)
{
    for (ssize_t sent; count > 0; bytes += sent, count -= (size_t)sent) {
        sent = TEMP_FAILURE_RETRY(send(channel, bytes, count, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
    }
    return true;
}

static vf_status send_pictures(const render_files *files, int channel)
{
    char path[PATH_MAX], bytes[1 << 16];
    for (int64_t frame = 0; frame < files->frames; frame++) {
        TRY(vf_host_allows_more());
        TRY(render_picture_path(files, frame, path));
        FILE *file = fopen(path, "rbe");
        bool sent = file != NULL;
        while (sent && !feof(file))
            sent = send_all(channel, bytes, fread(bytes, 1, sizeof bytes, file)) && !ferror(file);
        const int error = errno;
        if (file)
            fclose(file);
        if (!sent)
            return vf_fail(VF_ERROR_IO, "ffmpeg did not take %s: %s", path, strerror(error));
    }
    return VF_OK;
}

/* Unlike a pipe, a socket can be written to without a signal if its reader has gone. */
static vf_status encode(const render_files *files, const char *output, bool *missing)
{
    int ends[2], outcome = 0;
    pid_t child = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return vf_fail(VF_ERROR_IO, "cannot reach ffmpeg: %s", strerror(errno));
    const int error = spawn(files, output, ends[0], &child);
    close(ends[0]);
    *missing = error == ENOENT;
    const vf_status status = error ? vf_fail(VF_ERROR_IO, "cannot run ffmpeg: %s", strerror(error))
                                   : send_pictures(files, ends[1]);
    close(ends[1]);
    if (!error && TEMP_FAILURE_RETRY(waitpid(child, &outcome, 0)) == child && outcome != 0)
        return vf_fail(VF_ERROR_IO, "ffmpeg failed");
    return status;
}

vf_status render_make_movie(render_files *files, const vf_exchange *exchange)
{
    vf_output output;
    bool missing = false;
    TRY(vf_output_begin(vf_exchange_alone(), files->movie, files->overwrite, &output));
    const vf_status status = vf_output_finish(&output, encode(files, output.temporary, &missing));
    if (!missing)
        return status == VF_OK ? VF_OK
                               : vf_fail(status, "the pictures are saved, but not %s: %s",
                                         files->movie, vf_error_message());
    cli_say(exchange, "there is no ffmpeg on the PATH, so %s was not made", files->movie);
    *files->movie = 0;
    return VF_OK;
}
