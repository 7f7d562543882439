// SPDX-License-Identifier: GPL-2.0-only
/*
 * Built with AddressSanitizer. It has the GPU fill some VRAM, and prints a word of the result.
 * With an argument it then reads past its own buffer, which the sanitizer must still catch.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define WORDS	1024

static hsa_status_t allocate_in_pool(hsa_amd_memory_pool_t pool, void *vram)
{
	return hsa_amd_memory_pool_allocate(pool, WORDS * sizeof(uint32_t), 0, vram) ?:
	       HSA_STATUS_INFO_BREAK;
}

static hsa_status_t allocate_on_gpu(hsa_agent_t agent, void *vram)
{
	hsa_device_type_t type;

	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	return hsa_amd_agent_iterate_memory_pools(agent, allocate_in_pool, vram);
}

int main(int argc, char **argv)
{
	uint32_t *copy = calloc(WORDS, sizeof(*copy));
	void *vram;

	if (hsa_init() || hsa_iterate_agents(allocate_on_gpu, (void *)&vram) != HSA_STATUS_INFO_BREAK)
		errx(1, "no GPU");
	if (hsa_amd_memory_fill(vram, 42, WORDS) ||
	    hsa_memory_copy(copy, vram, WORDS * sizeof(*copy)))
		errx(1, "the GPU has failed");
	printf("%u\n", copy[WORDS - 1 + (argc > 1)]);
	free(copy);
	return hsa_amd_memory_pool_free(vram) || hsa_shut_down();
}
