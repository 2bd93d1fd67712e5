#pragma once

#include <stdint.h>

/* A checksum of a file that a bridge reads, with the files that it may import. */
uint64_t lk_checksum_sources(const char *path);
