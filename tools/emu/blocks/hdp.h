/* SPDX-License-Identifier: MIT */
/* The host data path, where CPU writes to VRAM wait until they are flushed. */
#ifndef EMU_HDP_H
#define EMU_HDP_H

#include "util.h"

void hdp_reset(void);
void hdp_flush(void);
/* How many flushes there have been since the reset. */
uint64_t hdp_epoch(void);

/* VRAM at @offset, up to the end of the page, without the CPU's writes since the last flush. */
const uint8_t *hdp_flushed_view(uint64_t offset);
/* Records a GPU write to a range within one page. It is visible without a flush. */
void hdp_bypassed(uint64_t offset, size_t size);
/* Stops watching a page, because a wave may write to it without the model's knowledge. */
void hdp_forget(uint64_t offset);

/* Reads or writes any range of VRAM. The GPU sees such a write without a flush. */
void hdp_copy_vram(uint64_t offset, void *data, size_t size, bool write);

#endif
