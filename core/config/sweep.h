/* Expands [sweep] into one config per setting. */
#pragma once

#include "../base/json.h"
#include "config.h"

#define LK_MAX_SETTINGS 10000
#define LK_MAX_SWEPT_SECTIONS 250000
#define LK_MAX_SWEPT_BYTES (32u << 20)

typedef struct {
    LkConfig *config;
    json_t *values; /* the swept keys and what each is here */
} LkVariant;

/* The LkVariants in grid order, the last key changing fastest; without a sweep, just one. */
GPtrArray *lk_sweep_expand(const LkConfig *config, GPtrArray *problems);
