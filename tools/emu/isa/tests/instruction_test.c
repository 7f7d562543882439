// SPDX-License-Identifier: MIT
/* Runs each case of instructions.S, and compares what it stored with what it expects. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

#define PREFIX "case_"

static bool passes(const void *entry, const struct gpu_symbol *expected, unsigned int wave_size)
{
	uint32_t *got = gpu_alloc(expected->size, ISA_WRITE);
	void *memory = gpu_alloc(2 * (size_t)ISA_PAGE_SIZE, ISA_READ | ISA_WRITE);
	uint64_t pointers[] = { (uintptr_t)got, (uintptr_t)memory };
	struct isa_launch launch = gpu_bare_launch(entry, wave_size);
	const uint32_t *want = expected->address;
	bool ok;

	memcpy(launch.user_sgpr, pointers, sizeof(pointers));
	launch.rsrc2 = 1 | 4 << 1;
	launch.scratch_wave_bytes = 64 * wave_size;
	ok = gpu_dispatch(&launch, (struct gpu_grid){ .groups = 1 }) && expected->size;

	for (size_t i = 0; i < expected->size / sizeof(*want); i++) {
		if (got[i] == want[i])
			continue;
		printf("# check %zu, lane %zu: %#x, not %#x\n", i / wave_size + 1, i % wave_size,
		       got[i], want[i]);
		i |= wave_size - 1;
		ok = false;
	}
	gpu_free(got);
	gpu_free(memory);
	return ok;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "expected the directory of the code objects");
	for (unsigned int wave_size = 32; wave_size <= 64; wave_size *= 2) {
		struct gpu_module module;

		module = gpu_load("%s/instructions-w%u.hsaco", argv[1], wave_size);
		for (size_t i = 0; i < module.symbol_count; i++) {
			const struct gpu_symbol *symbol = &module.symbols[i];
			const char *name = symbol->name + strlen(PREFIX);

			if (strncmp(symbol->name, PREFIX, strlen(PREFIX)) != 0)
				continue;
			tap_result(passes(symbol->address, gpu_symbol(&module, "want_%s", name),
					  wave_size), "%s w%u", name, wave_size);
		}
		gpu_unload(&module);
	}
	return tap_finish();
}
