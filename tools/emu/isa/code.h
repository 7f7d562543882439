/* SPDX-License-Identifier: MIT */
/* The instruction cache, as a running group sees it. */
#ifndef ISA_CODE_H
#define ISA_CODE_H

#include "wave.h"

/* The contents of the cache between two invalidations. */
struct generation;

/* Returns NULL if memory has run out. */
struct generation *isa_code_get(struct isa_code *code);
void isa_code_put(struct generation *generation);

/* Returns the block at the wave's pc, or NULL with a fault raised. */
struct uop *isa_code_find(struct generation *generation, struct wave *w);

#endif
