/* SPDX-License-Identifier: MIT */
/* Emits scalar operations. */
#ifndef ISA_SALU_H
#define ISA_SALU_H

#include "emit.h"

emit_fn isa_emit_salu;
struct uop *isa_emit_scalar(struct builder *b, const struct insn *in, uop_fn *run);
void isa_emit_scalar_move64(struct builder *b, u16 d, u16 a);

#endif
