// SPDX-License-Identifier: MIT
/*
 * Wave matrix multiply-accumulate: D = A * B + C, for matrices of 16 by 16.
 *
 * A wave is two or four sets of 16 lanes, and each set holds a whole copy of A
 * and B: its lane n has row n of A and column n of B, packed into consecutive
 * registers. C and D have one element in each lane of each register. The lane's
 * place in its set is the column, and rows are dealt to the sets in turn, so
 * they take 8 registers in wave32 and 4 in wave64.
 *
 * Each set computes its rows from its own copies. EXEC and MODE are ignored.
 */
#include "control.h"
#include "dot.h"
#include "valu.h"

#define SIDE		16
#define MAX_WORDS	8	/* registers of A, B, C or D */

/* In imm. The first two groups are the instruction's NEG and NEG_HI fields. */
enum {
	NEG_A = 1 << 0, NEG_B = 1 << 1, NEG_C = 1 << 2,
	NEG_HI_A = 1 << 3, NEG_HI_B = 1 << 4, ABS_C = 1 << 5,
	UPPER_HALF = 1 << 6,	/* 16-bit C and D are in bits 31:16 */
};

/* NEG makes integer elements signed. For floats it negates the even ones, and NEG_HI the odd. */
INLINE struct dot_elements unpack_factor(enum dot_form form, u32x8 word, bool neg, bool neg_hi)
{
	u32 signs = dot_is_integer(form) ? 0 : neg * SIGN16 | neg_hi * SIGN32;

	return dot_unpack(form, word ^ signs, neg);
}

INLINE u32x8 unpack_addend(enum dot_form form, u32x8 word, u32 controls)
{
	if (dot_is_integer(form))
		return word;
	if (dot_has_16bit_sum(form) && controls & UPPER_HALF)
		word >>= 16;
	word = dot_unpack_sum(form, word);
	return (word & (controls & ABS_C ? ~SIGN32 : ~0u)) ^ (controls & NEG_C ? SIGN32 : 0);
}

/* A 16-bit result leaves the other half of its register as it was. */
INLINE u32x8 pack_result(enum dot_form form, u32x8 sum, u32x8 old, u32 controls)
{
	if (!dot_has_16bit_sum(form))
		return sum;
	sum = dot_pack_sum(form, sum);
	return controls & UPPER_HALF ? (old & 0xffff) | sum << 16 : (old & 0xffff0000) | sum;
}

/* The elements of A: by register, by part and by lane. */
struct unpacked {
	u32 part[MAX_WORDS][DOT_MAX_PARTS][LANES] VECTOR;
};

INLINE int factor_words(enum dot_form form)
{
	return SIDE * dot_element_bits(form) / 32;
}

INLINE void unpack_a(struct unpacked *a, struct wave *w, const struct uop *u, enum dot_form form)
{
	const u32 controls = u->imm;

	for (int word = 0; word < factor_words(form); word++) {
		for_all_vectors(i) {
			struct dot_elements elements =
				unpack_factor(form, vectors_of(w, u->a + word * LANES)[i],
					      controls & NEG_A, controls & NEG_HI_A);

#pragma GCC unroll 4
			for (int part = 0; part < dot_parts(form); part++)
				((u32x8 *)a->part[word][part])[i] = elements.part[part];
		}
	}
}

/* One lane's elements from one register of A, in every lane of a host vector. */
INLINE struct dot_elements broadcast_a(const struct unpacked *a, enum dot_form form, int word,
				       int lane)
{
	struct dot_elements elements = { 0 };

#pragma GCC unroll 4
	for (int part = 0; part < dot_parts(form); part++)
		elements.part[part] += a->part[word][part][lane];
	return elements;
}

/*
 * Computes one pass, eight lanes at a time. D may overlap any source: A is copied
 * first, and lanes read nothing of B and C but their own.
 */
INLINE void multiply(struct wave *w, const struct uop *u, enum dot_form form,
		     enum dot_overflow overflow, int sets)
{
	const int registers = SIDE / sets;
	const u32 controls = u->imm;
	struct unpacked a;

	unpack_a(&a, w, u, form);
	for (int i = 0; i < VECTORS; i++) {
		int set_start = i * VECTOR_LANES / SIDE * SIDE;
		int first_row = (u->first_lane + set_start) / SIDE;
		u32x8 sum[MAX_WORDS];

#pragma GCC unroll 8
		for (int r = 0; r < registers; r++)
			sum[r] = unpack_addend(form, vectors_of(w, u->c + r * LANES)[i], controls);

		for (int word = 0; word < factor_words(form); word++) {
			struct dot_elements b =
				unpack_factor(form, vectors_of(w, u->b + word * LANES)[i],
					      controls & NEG_B, controls & NEG_HI_B);

#pragma GCC unroll 8
			for (int r = 0; r < registers; r++) {
				int lane = set_start + first_row + r * sets;

				sum[r] = dot_add(form, broadcast_a(&a, form, word, lane), b, sum[r],
						 overflow);
			}
		}

#pragma GCC unroll 8
		for (int r = 0; r < registers; r++) {
			u32x8 *to = vectors_of(w, u->d + r * LANES) + i;

			*to = pack_result(form, sum[r], *to, controls);
		}
	}
}

/* A scalar or constant as C stands for every element. Returns the first register of a matrix. */
static u16 addend(struct builder *b, const struct insn *in)
{
	unsigned int registers = isa_type_dwords(T_matrix, is_wave64(b));
	struct operand element = { .code = in->src[2].code, .type = in->op->detail };
	u16 first;

	if (element.code >= SRC_VGPR)
		return vgpr(b, &element);
	first = temp(b, registers);
	for (unsigned int r = 0; r < registers; r++) {
		struct uop *u = isa_emit(b, isa_splat32);

		u->d = first + r * LANES;
		u->a = isa_scalar_source(in, &element, &u->imm);
	}
	return first;
}

static void emit_wmma(struct builder *b, const struct insn *in)
{
	uop_fn *run = in->clamp && in->op->saturate ? in->op->saturate : in->op->run;
	u32 controls = in->src[2].high ? UPPER_HALF : 0;

	if (in->src[0].code < SRC_VGPR || in->src[1].code < SRC_VGPR || in->dpp.kind) {
		isa_emit_illegal(b, in);
		return;
	}
	for (int i = 0; i < 3; i++)
		controls |= (in->src[i].neg * NEG_A | in->src[i].neg_hi * NEG_HI_A) << i;
	for_each_half(b) {
		u16 c = addend(b, in);
		struct uop *u = isa_emit_unary(b, run, vgpr(b, &in->dst), vgpr(b, &in->src[0]));

		u->b = vgpr(b, &in->src[1]);
		u->c = c;
		u->imm = controls;
	}
}

/* The number of sets is a constant in each branch, so that the sums stay in host registers. */
#define WMMA_KERNEL(name, form, overflow)				\
	static UOP(name)						\
	{								\
		if (w->group->wave_size == 64)				\
			multiply(w, u, form, overflow, 64 / SIDE);	\
		else							\
			multiply(w, u, form, overflow, 32 / SIDE);	\
		return next(w, u);					\
	}

/* The ISA guide says that WMMA ignores CLAMP, but LLVM's integer builtins saturate with it. */
WMMA_KERNEL(iu8_saturating, DOT_I32_IU8, SATURATE_SIGNED)
WMMA_KERNEL(iu4_saturating, DOT_I32_IU4, SATURATE_SIGNED)

/* @Constant is the type of an inline constant as C. */
#define WMMA(code, name, form, Factor, Constant, ...)					\
	WMMA_KERNEL(v_##name, form, WRAP)						\
	OP(VOP3P, code, name, matrix, Factor, Factor, matrix, .emit = emit_wmma,	\
	   .run = v_##name, .detail = T_##Constant, .flags = OP_REPLICATES_INLINE, __VA_ARGS__)

WMMA(64, wmma_f32_16x16x16_f16, DOT_F32_F16, b256, f32);
WMMA(65, wmma_f32_16x16x16_bf16, DOT_F32_BF16, b256, f32);
WMMA(66, wmma_f16_16x16x16_f16, DOT_F16_F16, b256, pkh);
WMMA(67, wmma_bf16_16x16x16_bf16, DOT_BF16_BF16, b256, pkbf);
WMMA(68, wmma_i32_16x16x16_iu8, DOT_I32_IU8, b128, i32, .saturate = iu8_saturating);
WMMA(69, wmma_i32_16x16x16_iu4, DOT_I32_IU4, u64, i32, .saturate = iu4_saturating);
