#include "repeats.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

size_t lk_find_repeats(const LkBatch *batch, LkText *distinct, uint32_t *places)
{
    /* Hashing first, in a loop of its own, keeps it from waiting on the table's branches. The
     * seed varies with the memory layout, so that no text can be made to collide. */
    for (size_t item = 0; item < batch->count; item++)
        places[item] = (uint32_t)XXH3_64bits_withSeed(batch->texts[item].data,
                                                      batch->texts[item].length, (uintptr_t)places);

    size_t mask = ((size_t)2 << g_bit_storage(batch->count)) - 1;
    g_autofree uint32_t *slots = g_new0(uint32_t, mask + 1); /* an index in `distinct`, plus 1 */
    uint32_t count = 0;
    for (size_t item = 0; item < batch->count; item++) {
        LkText text = batch->texts[item];
        size_t slot = places[item] & mask;
        for (; slots[slot]; slot = (slot + 1) & mask) {
            LkText known = distinct[slots[slot] - 1];
            if (known.length == text.length &&
                (!text.length || memcmp(known.data, text.data, text.length) == 0))
                break;
        }
        if (!slots[slot]) {
            distinct[count] = text;
            slots[slot] = ++count;
        }
        places[item] = slots[slot] - 1;
    }
    return count;
}
