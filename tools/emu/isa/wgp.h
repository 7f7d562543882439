/* SPDX-License-Identifier: MIT */
/* The storage of a workgroup processor, as the rest of the core uses it. */
#ifndef ISA_WGP_H
#define ISA_WGP_H

#include "wave.h"

/*
 * Fills in the rest of @allocation, whose sizes the caller has set. Returns
 * false, having taken nothing, unless the whole group fits.
 */
bool isa_wgp_allocate(struct isa_wgp *wgp, struct allocation *allocation, bool wgp_mode);
void isa_wgp_free(const struct allocation *allocation);

u8 *isa_wgp_lds(const struct allocation *allocation);

/* A wave runs on a copy of its registers. These take the copy, and put it back. */
void isa_wgp_load_wave(struct wave *w);
void isa_wgp_store_wave(const struct wave *w);

#endif
