/* SPDX-License-Identifier: MIT */
/* Hardware queue descriptors: loading, doorbells and dequeueing. */
#ifndef EMU_HQD_H
#define EMU_HQD_H

#include "engine.h"

void hqd_init(void);
void hqd_reset(void);
void hqd_reset_pipe(unsigned int pipe);
void hqd_doorbell(uint32_t offset, uint64_t value);
enum progress hqd_step(void);

#endif
