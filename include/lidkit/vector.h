/* Helps a plain loop become vector code. Include <lidkit/plugin.h>, not this file. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Compiles a static function for AVX-512, AVX2 and the baseline; glibc's loader picks one. For
 * clang, its name must be unique in the module, and it may not pass vectors of over 16 bytes by
 * value. ThreadSanitizer is not yet running when the loader picks, so it gets the baseline. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) ||                 \
    g_macro__has_feature(thread_sanitizer)
#define LK_VECTORIZED
#elif __GNUC__ >= 12 || __clang_major__ >= 19
#define LK_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif g_macro__has_attribute(target_clones) /* clang 14 crashes on some code for AVX-512 */
#define LK_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define LK_VECTORIZED
#endif

/* e^x within 1e-5 relative, without branches or calls. It is 0 below -87 and saturates at 88. */
static inline float lk_exp(float x)
{
    const float rounder = 12582912.0F; /* 1.5 * 2^23: adding it leaves an integer in the low bits */
    float bounded = x > -87.0F ? x : -87.0F;
    bounded = bounded < 88.0F ? bounded : 88.0F;
    float shifted = bounded * 1.44269504F + rounder;
    float n = shifted - rounder;
    float r = bounded - n * 0.693359375F + n * 2.12194440e-4F;
    float series = 1.0F / 720;
    series = series * r + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    series = series * r * r + r + 1.0F;

    uint32_t bits;
    float power_of_two;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    memcpy(&power_of_two, &bits, sizeof bits);
    return x > -87.0F ? series * power_of_two : 0.0F;
}
