// SPDX-License-Identifier: MIT
/*
 * CPU writes land in VRAM at once and unseen, so the delay is modelled from the
 * other side: a page that the GPU has used as a page table, descriptor or kernel
 * ring is copied at each flush, and the next such use sees the copy. The first
 * use of a page cannot be checked.
 */
#include <string.h>

#include "blocks/hdp.h"
#include "blocks/vram.h"
#include "report.h"

/* A prime, to spread aligned pages; small, to keep a flush cheap. */
#define WATCHED_PAGES	61

static struct watch {
	bool live;
	uint64_t page;
	uint8_t flushed[PAGE_BYTES] __attribute__((aligned(8)));
} watches[WATCHED_PAGES];

static uint64_t epoch;

static struct watch *slot_of(uint64_t offset)
{
	return &watches[offset / PAGE_BYTES % WATCHED_PAGES];
}

static bool is_watched(uint64_t offset)
{
	return slot_of(offset)->live && slot_of(offset)->page == offset / PAGE_BYTES;
}

static void refresh(struct watch *watch)
{
	memcpy(watch->flushed, vram_pointer(watch->page * PAGE_BYTES), PAGE_BYTES);
}

void hdp_reset(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(watches); i++)
		watches[i].live = false;
	epoch = 0;
}

void hdp_flush(void)
{
	counters.hdp_flushes++;
	epoch++;
	for (size_t i = 0; i < ARRAY_SIZE(watches); i++)
		if (watches[i].live)
			refresh(&watches[i]);
}

uint64_t hdp_epoch(void)
{
	return epoch;
}

const uint8_t *hdp_flushed_view(uint64_t offset)
{
	struct watch *watch = slot_of(offset);

	if (!is_watched(offset)) {
		watch->live = true;
		watch->page = offset / PAGE_BYTES;
		refresh(watch);
	}
	return watch->flushed + offset % PAGE_BYTES;
}

void hdp_bypassed(uint64_t offset, size_t size)
{
	if (is_watched(offset))
		memcpy(slot_of(offset)->flushed + offset % PAGE_BYTES, vram_pointer(offset), size);
}

void hdp_forget(uint64_t offset)
{
	if (is_watched(offset))
		slot_of(offset)->live = false;
}

void hdp_copy_vram(uint64_t offset, void *data, size_t size, bool write)
{
	for (uint8_t *bytes = data; size;) {
		size_t part = MIN(size, PAGE_BYTES - offset % PAGE_BYTES);

		if (write) {
			memcpy(vram_pointer(offset), bytes, part);
			hdp_bypassed(offset, part);
		} else {
			memcpy(bytes, vram_pointer(offset), part);
		}
		bytes += part;
		offset += part;
		size -= part;
	}
}
