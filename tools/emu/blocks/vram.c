// SPDX-License-Identifier: MIT
/*
 * VRAM is a sparse file that QEMU maps as BAR0, so the model sees no CPU access
 * to it. The first 256 MiB are therefore made dirty in advance. A page beyond
 * is made dirty when the GPU first uses it, unless the CPU came first.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "blocks/vram.h"
#include "engine.h"
#include "options.h"

/* What unwritten VRAM holds. Bit 0 is set, so that it looks like a valid page table entry. */
#define JUNK		0xdeadbeef
#define CHUNK_PAGES	16
#define CHUNK_BYTES	(CHUNK_PAGES * PAGE_BYTES)

static int file;
static uint8_t *memory;
static bool *chunk_ready;
static uint32_t junk[CHUNK_BYTES / sizeof(uint32_t)];
static pthread_t soiler;
static bool soiling;

int vram_fd(void)
{
	return file;
}

uint64_t vram_size(void)
{
	return opt.vram * MIB;
}

uint64_t vram_physical_base(void)
{
	return (uint64_t)opt.fb_offset << 24;
}

static uint64_t soiled_in_advance(void)
{
	return MIN(SMALL_BAR_BYTES, vram_size() - FIRMWARE_VRAM_BYTES);
}

static void soil(uint64_t offset, size_t size)
{
	if (pwrite(file, junk, size, (off_t)offset) != (ssize_t)size)
		err(1, "cannot fill VRAM");
}

static void *soil_in_advance(void *unused)
{
	for (uint64_t offset = 0; offset < soiled_in_advance(); offset += CHUNK_BYTES)
		soil(offset, CHUNK_BYTES);
	return NULL;
}

static void soil_unused_pages(uint64_t chunk)
{
	unsigned char present[CHUNK_PAGES];

	if (mincore(memory + chunk, CHUNK_BYTES, present))
		err(1, "cannot examine VRAM");
	for (unsigned int page = 0; page < CHUNK_PAGES; page++)
		if (!(present[page] & 1))
			soil(chunk + page * PAGE_BYTES, PAGE_BYTES);
}

void vram_await(void)
{
	if (soiling)
		pthread_join(soiler, NULL);
	soiling = false;
}

void vram_lose(void)
{
	uint64_t kept = soiled_in_advance();

	vram_await();
	if (fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)kept,
		      (off_t)(vram_size() - kept)))
		err(1, "cannot discard VRAM");
	for (uint64_t chunk = 0; chunk < vram_size() / CHUNK_BYTES; chunk++)
		chunk_ready[chunk] = chunk < kept / CHUNK_BYTES;
	soiler = thread_start("vram", soil_in_advance, NULL);
	soiling = true;
}

void vram_init(void)
{
	file = memfd_create("vram", MFD_CLOEXEC);
	if (file < 0 || ftruncate(file, (off_t)vram_size()))
		err(1, "cannot create VRAM");
	memory = mmap(NULL, vram_size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	chunk_ready = calloc(vram_size() / CHUNK_BYTES, sizeof(*chunk_ready));
	if (memory == MAP_FAILED || !chunk_ready)
		err(1, "cannot map VRAM");
	for (size_t i = 0; i < ARRAY_SIZE(junk); i++)
		junk[i] = JUNK;
	vram_lose();
}

uint8_t *vram_pointer(uint64_t offset)
{
	uint64_t chunk = offset / CHUNK_BYTES;

	if (!chunk_ready[chunk]) {
		soil_unused_pages(chunk * CHUNK_BYTES);
		chunk_ready[chunk] = true;
	}
	return memory + offset;
}
