/* SPDX-License-Identifier: MIT */
/* Micro-operations that apply an instruction's input and output modifiers. */
#ifndef ISA_MODIFIERS_H
#define ISA_MODIFIERS_H

#include "wave.h"

uop_fn isa_move, isa_splat32, isa_splat64, isa_high_half, isa_insert_low, isa_insert_high;
uop_fn isa_select_halves, isa_widen_low, isa_widen_high, isa_narrow, isa_sign32, isa_sign64;
uop_fn isa_flush16, isa_flush_halves, isa_flush32, isa_flush64, isa_scale32, isa_scale64;
uop_fn isa_clamp_halves, isa_clamp32, isa_clamp64, isa_set_rounding;

#endif
