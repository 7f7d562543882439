/* SPDX-License-Identifier: MIT */
/* What only amdgpu needs, as the rest of the model calls it. */
#ifndef EMU_PEER_PEER_H
#define EMU_PEER_PEER_H

#include "pm4.h"
#include "sdma.h"

void vbios_init(void);
void vbios_reset(void);

/* Whether a PSP command is one of those that the model accepts and then ignores. */
bool trusted_apps_accept(uint32_t command, const uint32_t *args);
/* Likewise for a message to the SMU, whose result replaces *@argument. */
bool power_accepts(uint32_t message, uint32_t *argument);

extern const struct pm4_handler kernel_pm4_handlers[PM4_OPCODES];
extern const struct sdma_handler more_sdma_handlers[];

void mes_init(void);
void mes_reset(void);
/* The HQD registers of the two pipes of MES. */
uint32_t mes_read_hqd(unsigned int pipe, enum reg reg);
void mes_write_hqd(unsigned int pipe, enum reg reg, uint32_t value);
/* Like pm4_run(), on the scheduler's own packets. */
enum verdict mes_run(struct stream *ring);
enum verdict mes_map_scheduler(const struct pm4_packet *packet);

/* amdgpu's kernel rings: graphics, compute, the KIQ and the scheduler's. */
struct ring_setup {
	struct seat seat;
	uint64_t base, dwords;
	uint64_t rptr_address;
	uint32_t doorbell_control;
};

void rings_reset(void);
void ring_map(const struct ring_setup *setup);
void ring_unmap(const struct seat *seat);
bool ring_is_mapped(const struct seat *seat);
void rings_doorbell(uint32_t offset, uint64_t value);
enum progress rings_step(void);

#endif
