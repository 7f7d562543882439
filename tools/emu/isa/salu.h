/* SPDX-License-Identifier: MIT */
/* Emits scalar operations, and indexes registers by M0. */
#ifndef ISA_SALU_H
#define ISA_SALU_H

#include "emit.h"

emit_fn isa_emit_salu;
struct uop *isa_emit_scalar(struct builder *b, const struct insn *in, uop_fn *run);
void isa_emit_scalar_move64(struct builder *b, u16 d, u16 a);

/* Which operands M0 is added to. With RELATIVE_SPLIT, it has a field for each. */
enum { RELATIVE_SRC = 1, RELATIVE_DST = 2, RELATIVE_SPLIT = 4 };

/* The number of registers to add to @operand, which is RELATIVE_SRC or RELATIVE_DST. */
INLINE u64 relative_index(const struct wave *w, unsigned int which, unsigned int operand)
{
	u32 m0 = w->r[R_M0];

	if (!(which & operand))
		return 0;
	if (!(which & RELATIVE_SPLIT))
		return m0;
	return operand == RELATIVE_SRC ? field(m0, 9, 0) : field(m0, 25, 16);
}

#endif
