/* Expands [sweep] into one config per setting. */
#pragma once

#include "core/base/json.h"
#include "core/config/config.h"

#define LK_SEED_KEY "pipeline.seed"

#define LK_MAX_SETTINGS 10000
#define LK_MAX_SWEPT_SECTIONS 250000
#define LK_MAX_SWEPT_BYTES (32u << 20)

typedef struct {
    LkConfig *config;
    json_t *values; /* the swept keys and what each is here */
    size_t seeds;   /* how many neighbouring variants differ only in the seed */
} LkVariant;

/* The LkVariants in grid order, the seed and then the last key changing fastest; without a sweep,
 * just one. The caller takes over their members. */
GArray *lk_sweep_expand(const LkConfig *config, GPtrArray *problems);
