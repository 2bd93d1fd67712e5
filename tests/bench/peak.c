/* Prints one core's peak operations per second, in floats and in 8-bit integers, as JSON. A
 * multiply-add is two operations. What this processor cannot measure is 0. */
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 5000000, CHAINS = 14, TRIES = 5 };

/* Repeats an instruction on independent registers, and keeps the best rate of a few tries. */
#define MEASURE(best, instruction, width, operations)                                              \
    for (int attempt = 0; attempt < TRIES; attempt++) {                                            \
        clock_t start = clock();                                                                   \
        long rounds = ROUNDS;                                                                      \
        __asm__ volatile("vzeroall\n1:\n.irp i,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction    \
                         " %%" width "0,%%" width "1,%%" width "\\i\n.endr\n"                      \
                         "dec %0\njnz 1b\nvzeroupper"                                              \
                         : "+r"(rounds)                                                            \
                         :                                                                         \
                         : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",   \
                           "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");  \
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;                               \
        (best) = fmax(best, (double)(operations)*CHAINS * ROUNDS / seconds);                       \
    }

int main(void)
{
    double floats = 0, integers = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma"))
        MEASURE(floats, "vfmadd231ps", "ymm", 16)
    if (__builtin_cpu_supports("avx512f"))
        MEASURE(floats, "vfmadd231ps", "zmm", 32)
    if (__builtin_cpu_supports("avx512vnni"))
        MEASURE(integers, "vpdpbusd", "zmm", 128)
#endif
    printf("{\"float\": %.0f, \"int8\": %.0f}\n", floats, integers);
    return 0;
}
