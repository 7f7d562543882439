/* SPDX-License-Identifier: MIT */
/* Program flow, as the translation of other instructions uses it. */
#ifndef ISA_CONTROL_H
#define ISA_CONTROL_H

#include "emit.h"

void isa_emit_jump(struct builder *b, u64 target);
emit_fn isa_emit_nothing, isa_emit_illegal;

#endif
