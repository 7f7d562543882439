// SPDX-License-Identifier: MIT
#include "blocks/firmware.h"

static struct state {
	bool loaded[FW_TYPES];
	uint32_t versions[FW_TYPES];
	uint64_t tmr_offset, tmr_size;
} state;

void firmware_reset(void)
{
	state = (struct state){};
}

void firmware_set_loaded(enum firmware type, uint32_t version)
{
	state.loaded[type] = true;
	state.versions[type] = version;
}

bool firmware_loaded(enum firmware type)
{
	return state.loaded[type];
}

uint32_t firmware_version(enum firmware type)
{
	return state.versions[type];
}

void firmware_set_tmr(uint64_t vram_offset, uint64_t size)
{
	state.tmr_offset = vram_offset;
	state.tmr_size = size;
}

bool firmware_has_tmr(void)
{
	return state.tmr_size;
}

bool firmware_tmr_contains(uint64_t vram_offset)
{
	return vram_offset - state.tmr_offset < state.tmr_size;
}
