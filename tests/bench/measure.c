/* measure REPORT COMMAND...: runs a command and writes its wall seconds, processor seconds and peak
 * bytes to REPORT. A process's peak starts at its parent's size, so the parent has to be this
 * small. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double to_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: measure REPORT COMMAND...\n", stderr);
        return 2;
    }
    pid_t child;
    double start = now();
    int failure = posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ);
    if (failure) {
        fprintf(stderr, "%s: %s\n", argv[2], strerror(failure));
        return 127;
    }
    int status = 0;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report) {
        perror(argv[1]);
        return 1;
    }
    fprintf(report, "%.6f %.6f %ld\n", seconds,
            to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime), usage.ru_maxrss * 1024);
    return fclose(report) != 0 || status != 0;
}
