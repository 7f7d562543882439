/* SPDX-License-Identifier: MIT */
/* Data-parallel primitives (DPP): a source operand that is read from another lane. */
#ifndef ISA_DPP_H
#define ISA_DPP_H

#include "emit.h"

/* Applies DPP to @source, and leaves the lanes to write in R_DPP_EXEC. */
u16 isa_emit_dpp(struct builder *b, const struct dpp *dpp, u16 source);

#endif
