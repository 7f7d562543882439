/* SPDX-License-Identifier: MIT */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>

#include "grid.h"

#define BENCH_ROUNDS		256
#define BENCH_GROUP_SIZE	256

void bench_native(const uint32_t *in, uint32_t *out, uint32_t count);

#endif
