/* SPDX-License-Identifier: MIT */
/* Adds vector operations to the table of instructions, and emits them. */
#ifndef ISA_VALU_H
#define ISA_VALU_H

#include "emit.h"
#include "kernel.h"
#include "modifiers.h"

/* A table entry for a kernel that is already defined. */
#define VALU_OP(code, name, D, A, B, C, kernel, ...) \
	OP(VALU, code, name, D, A, B, C, .emit = isa_emit_valu, .run = (kernel), __VA_ARGS__)

#define VALU(code, name, D, A, B, C, result, ...)	\
	static KERNEL(v_##name, D, A, B, C, result)	\
	VALU_OP(code, name, D, A, B, C, v_##name, __VA_ARGS__)

/* An integer operation that gives @clamped when its CLAMP bit is set. */
#define VALU_SAT(code, name, D, A, B, C, result, clamped)	\
	static KERNEL(v_##name##_sat, D, A, B, C, clamped)	\
	VALU(code, name, D, A, B, C, result, .saturate = v_##name##_sat)

emit_fn isa_emit_valu;
void isa_emit_dual(struct builder *b, const struct insn *x, const struct insn *y);

/* Returns a vector register with source @index, all its modifiers applied. */
u16 isa_vector_source(struct builder *b, const struct insn *in, unsigned int index);

/* The same for a value that has been fetched into @reg already. */
u16 isa_modify_source(struct builder *b, const struct insn *in, unsigned int index, u16 reg);

/* Copies the active lanes of @count registers. Returns @to. */
u16 isa_emit_copy(struct builder *b, u16 to, u16 from, unsigned int count);

/* One pass of @in with its result, whether a vector or a mask, in @d. */
void isa_emit_pass(struct builder *b, const struct insn *in, u16 d);

#endif
