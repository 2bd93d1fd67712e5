#include <stdlib.h>
#define TUNE(name, value)                                                                          \
    ({                                                                                             \
        static float tuned = -12345;                                                               \
        if (G_UNLIKELY(tuned == -12345)) {                                                         \
            const char *e = getenv(#name);                                                         \
            tuned = e ? atof(e) : (value);                                                         \
        }                                                                                          \
        tuned;                                                                                     \
    })
