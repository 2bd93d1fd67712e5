/* The two output streams: checked results on stdout; messages and a progress bar on stderr. */
#include "cli.h"
#include "guards.h"
#include "render/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, REDRAW_MICROSECONDS = 100000 };

static gboolean bar_is_shown;
static int results = STDOUT_FILENO;

void reserve_stdout(void)
{
    int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        results = copy;
}

void release_stdout(void)
{
    fflush(stdout);
    dup2(results, STDOUT_FILENO);
}

int results_descriptor(void)
{
    return results;
}

gboolean print_bytes(const void *bytes, size_t length, GError **error)
{
    if (!check_model_unchanged(error))
        return FALSE;
    for (const char *rest = bytes; length > 0;) {
        ssize_t written = write(results, rest, length);
        if (written >= 0) {
            rest += written;
            length -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = results, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return lk_fail(error, LK_ERROR_IO, "cannot write to stdout: %s", g_strerror(errno));
        }
    }
    return TRUE;
}

size_t terminal_width(int descriptor)
{
    struct winsize size = {0};
    if (!isatty(descriptor) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void clear_progress(void)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = FALSE;
}

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new(NULL);
    append_printable(line, message);
    clear_progress();
    fprintf(stderr, "%s\n", line->str);
}

static void warn(G_GNUC_UNUSED void *data, const char *message)
{
    print_message("lidkit: warning: %s", message);
}

/* The bar follows the whole run once that reports, since steps on several threads take turns. */
static void draw_progress(G_GNUC_UNUSED void *data, const char *step, double done, const char *note)
{
    static gint64 next_redraw;
    static double run_done = -1;
    static char run_note[64];
    done = done > 0 ? MIN(done, 1) : 0;
    gboolean is_whole_run = g_str_equal(step, "run");
    if (is_whole_run) {
        run_done = done;
        g_snprintf(run_note, sizeof run_note, "%s  ", note ? note : "");
    }
    gint64 now = g_get_monotonic_time();
    if (now < next_redraw && done > 0)
        return;
    next_redraw = now + REDRAW_MICROSECONDS;

    double filled = run_done < 0 ? done : run_done;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append(line, i + 0.5 < filled * BAR_WIDTH ? "█" : "░");
    g_string_append_printf(line, " %3.0f%%  ", 100 * filled);
    append_printable(line, run_note);
    g_autofree char *activity = g_strconcat(step, note && *note ? ": " : "", note, NULL);
    append_printable(line, is_whole_run ? "" : activity);
    clip_to_width(line, terminal_width(STDERR_FILENO) - 1);
    fprintf(stderr, "\r%s\033[K", line->str);
    bar_is_shown = TRUE;
}

void show_progress_and_warnings(LkHost *host)
{
    host->warn = warn;
    if (terminal_width(STDERR_FILENO))
        host->progress = draw_progress;
}
