/* Messages and the progress bar. */
#include "cli/messages.h"

#include "io/host.h"

#include <ctype.h>
#include <inttypes.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 8192, BAR_CELLS = 24, NAME_WIDTH = 18 };

static const double redraw_seconds = 0.1;

static struct {
    bool on_terminal, visible;
    double started, drawn;
} bar;

/* Text from a file could hold line breaks or a terminal's commands. */
static void format_line(char *line, const char *format, va_list arguments)
{
    (void)vsnprintf(line, LINE_BYTES, format, arguments);
    for (char *letter = line; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
}

static bool keeps_quiet;

void cli_keep_quiet(bool quiet)
{
    keeps_quiet = quiet;
}

void cli_say(const vf_exchange *exchange, const char *format, ...)
{
    if (exchange->rank != 0 || keeps_quiet)
        return;
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    cli_progress_clear();
    const vf_host *host = vf_current_host();
    if (!host)
        fprintf(stderr, "voroflip: %s\n", line);
    else if (host->say)
        host->say(host->state, line);
}

void cli_print_fact(const char *name, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    const vf_host *host = vf_current_host();
    if (!host) {
        const int width = printf("%s:", name);
        printf("%*s %s\n", width < NAME_WIDTH ? NAME_WIDTH - width : 0, "", line);
    } else if (host->fact) {
        host->fact(host->state, name, line);
    }
}

/* Under mpirun a rank's stderr is always a pipe and its stdout always a terminal, even if both end
 * in a log. Only the stderr of mpirun itself, the parent of the ranks on its machine, can tell. */
static bool stderr_reaches_terminal(void)
{
    if (!getenv("OMPI_COMM_WORLD_RANK"))
        return isatty(STDERR_FILENO);
    char link[64], target[64] = "";
    (void)snprintf(link, sizeof link, "/proc/%d/fd/%d", (int)getppid(), STDERR_FILENO);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target);
}

void cli_progress(const vf_exchange *exchange, int64_t done, int64_t frames)
{
    const double now = omp_get_wtime();
    if (done == 0) {
        bar.on_terminal = exchange->rank == 0 && !vf_current_host() && stderr_reaches_terminal();
        bar.started = now;
    }
    if (!bar.on_terminal || (bar.visible && done < frames && now - bar.drawn < redraw_seconds))
        return;
    char cells[BAR_CELLS + 1] = "";
    for (int cell = 0; cell < BAR_CELLS; cell++)
        cells[cell] = cell < done * BAR_CELLS / frames ? '#' : '.';
    fprintf(stderr, "\r[%s] %" PRId64 "/%" PRId64 " frames", cells, done, frames);
    if (done > 0) {
        const long left =
            (long)((now - bar.started) * (double)(frames - done) / (double)done + 0.5);
        fprintf(stderr, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
    fputs("\033[K", stderr);
    bar.visible = true;
    bar.drawn = now;
}

void cli_progress_clear(void)
{
    if (bar.visible)
        fputs("\r\033[K", stderr);
    bar.visible = false;
}
