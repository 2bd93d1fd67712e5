/* Runs a peer's library on each line of stdin, with as little overhead as lidkit's command has. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *(*Detect)(const char *line, size_t length);

static inline int label_lines(Detect detect)
{
    static char input[1 << 20], output[1 << 20];
    (void)setvbuf(stdin, input, _IOFBF, sizeof input);
    (void)setvbuf(stdout, output, _IOFBF, sizeof output);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) {
        line[--length] = '\0';
        fputs_unlocked(detect(line, length), stdout);
        putchar_unlocked('\n');
    }
    free(line);
    return 0;
}
