/* libFuzzer target for the model loader and every plugin's arrays. Each input is tried as it is,
 * and again with its length and checksum put right, so that changes reach the code behind them. */
#include "use-model.h"

#include <xxhash.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { HEADER_BYTES = 32 };

static void reseal(uint8_t *file, uint64_t length)
{
    uint32_t array_count;
    memcpy(&array_count, file + 12, sizeof array_count);
    uint64_t checksum =
        XXH3_64bits_withSeed(file + HEADER_BYTES, length - HEADER_BYTES, array_count);
    memcpy(file + 16, &length, sizeof length);
    memcpy(file + 24, &checksum, sizeof checksum);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    use_model(bytes, length);
    if (length >= HEADER_BYTES) {
        g_autofree uint8_t *file = g_memdup2(bytes, length);
        reseal(file, length);
        use_model(file, length);
    }
    return 0;
}
