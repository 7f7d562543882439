/* SPDX-License-Identifier: MIT */
/* Turns instructions into blocks of micro-operations. */
#ifndef ISA_TRANSLATE_H
#define ISA_TRANSLATE_H

#include "emit.h"

/* Translates from the wave's pc. Returns false, with the fault raised, if it cannot fetch. */
bool isa_translate(struct builder *b, struct wave *w, struct variant variant);

#endif
