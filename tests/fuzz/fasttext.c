/* libFuzzer target for the loader of fastText files. Every input is given fastText's signature. */
#include "use-model.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const int32_t signature = 793712314;
    if (length >= sizeof signature) {
        g_autofree void *file = g_memdup2(bytes, length);
        use_model(memcpy(file, &signature, sizeof signature), length);
    }
    return 0;
}
