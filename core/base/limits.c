/* How much memory and how many cores this process may really use. */
#include <lidkit/lidkit.h>
#include <lidkit/plugin.h>

#include <config.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after the first `key` in a file of the kernel's, or NAN. */
static double read_number(const char *folder, const char *file, const char *key)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    char *end = NULL;
    double number = found ? g_ascii_strtod(found + strlen(key), &end) : NAN;
    return found && end > found + strlen(key) && number >= 0 ? number : NAN;
}

/* ---- Control groups: of a container, a Slurm job or a service ---- */

#define GROUPS_ROOT "/sys/fs/cgroup"

static double memory_left_in(const char *group)
{
    double limit = read_number(group, "memory.max", "");
    gboolean is_first_version = isnan(limit);
    limit = is_first_version ? read_number(group, "memory.limit_in_bytes", "") : limit;
    if (isnan(limit))
        return NAN;
    /* Cached files count as used, but make way. */
    double used = is_first_version ? read_number(group, "memory.stat", "total_rss ")
                                   : read_number(group, "memory.stat", "anon ");
    return limit - fmax(used, 0);
}

static double cores_in(const char *group)
{
    double quota = read_number(group, "cpu.max", "");
    if (!isnan(quota))
        return quota / read_number(group, "cpu.max", " ");
    quota = read_number(group, "cpu.cfs_quota_us", "");
    return isnan(quota) ? NAN : quota / read_number(group, "cpu.cfs_period_us", "");
}

static gboolean lists_controller(const char *list, const char *controller)
{
    g_auto(GStrv) controllers = g_strsplit(list, ",", -1);
    return g_strv_contains((const char **)controllers, controller);
}

/* In the first version a folder is named after its controllers, in any order. */
static char *folder_of(const char *controller)
{
    g_autoptr(GDir) root = g_dir_open(GROUPS_ROOT, 0, NULL);
    const char *name = NULL;
    while (root && (name = g_dir_read_name(root)) && !lists_controller(name, controller))
        continue;
    return g_build_filename(GROUPS_ROOT, name ? name : controller, NULL);
}

/* The least that `measure` finds in this process's groups and in those around them, or NAN. */
static double least_in_groups(const char *controller, double (*measure)(const char *group))
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    double least = NAN;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3 || (*fields[1] && !lists_controller(fields[1], controller)))
            continue;
        g_autofree char *folder = *fields[1] ? folder_of(controller) : g_strdup(GROUPS_ROOT);
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *group = g_build_filename(folder, fields[2], NULL);
            least = fmin(least, measure(group));
        }
    }
    return least;
}

/* ---- The process ---- */

/* GLib counts every core of the machine, even under a scheduler that lends only a few. */
unsigned lk_core_count(void)
{
    static atomic_uint quota;
    if (!quota)
        quota = (unsigned)fmax(fmin(ceil(least_in_groups("cpu", cores_in)), G_MAXINT), 1);
#ifdef HAVE_SCHED_GETAFFINITY
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return MIN((unsigned)CPU_COUNT(&cores), quota);
#endif
    return MIN(g_get_num_processors(), quota);
}

/* A failed allocation ends the process, so some is kept back for all that nobody estimates. */
static double left_under(int resource, const char *used_key)
{
    const double reserve = 24e6;
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return NAN;
    return (double)limit.rlim_cur - reserve -
           1024 * fmax(read_number("/proc/self", "status", used_key), 0);
}

gboolean lk_check_memory(double bytes, const char *advice, GError **error)
{
    long pages = sysconf(_SC_PHYS_PAGES); /* all that is known without Linux's files */
    double installed = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : NAN;
    const struct {
        double left;
        const char *under;
    } limits[] = {
        {left_under(RLIMIT_AS, "VmSize:"), " under `ulimit -v`"},
        {left_under(RLIMIT_DATA, "VmData:"), " under `ulimit -d`"},
        {least_in_groups("memory", memory_left_in), " under the limit of this job or container"},
        {fmin(1024 * read_number("/proc", "meminfo", "MemAvailable:"), installed), ""},
    };
    size_t tightest = G_N_ELEMENTS(limits) - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].left < limits[tightest].left || isnan(limits[tightest].left))
            tightest = i;
    if (!(bytes > limits[tightest].left))
        return TRUE;
    return lk_fail(error, LK_ERROR_LIMIT,
                   "this needs %.0f MB of memory and %.0f MB is available%s; %s", bytes / 1e6,
                   fmax(limits[tightest].left, 0) / 1e6, limits[tightest].under, advice);
}
