// SPDX-License-Identifier: MIT
/* Holds the register rule against clang, on builds of pressure.cl. */
#include <string.h>

#include <aql/validate.h>
#include <libaql.h>

#include "tap.h"

#define VGPRS_PER_SIMD 1536
#define MOST_VGPRS 256

static bool fits(const struct aql_kernel_info *kernel, uint32_t more_blocks)
{
	struct aql_kernel_descriptor descriptor = kernel->descriptor;
	struct aql_dispatch_packet packet = {
		.workgroup_size_x = (uint16_t)kernel->max_workgroup_size,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
	};
	struct drm_aql_violation violation;

	descriptor.compute_pgm_rsrc1 += more_blocks;
	return aql_validate_kernel(&packet, &descriptor, VGPRS_PER_SIMD, &violation);
}

/* Where clang held a kernel below 256 registers, one block more must be too many. */
static bool agrees(const char *path)
{
	const struct aql_kernel_info *kernel;
	unsigned int held_back = 0;
	struct aql_code *code;
	bool agreed = true;

	if (aql_code_open(path, &code)) {
		printf("# %s\n", aql_error());
		return false;
	}
	for (uint32_t i = 0; (kernel = aql_code_kernel(code, i)); i++) {
		held_back += kernel->vgprs < MOST_VGPRS;
		if (fits(kernel, 0) && (kernel->vgprs == MOST_VGPRS || !fits(kernel, 1)))
			continue;
		printf("# %s with %u registers is %s\n", kernel->name, kernel->vgprs,
		       fits(kernel, 0) ? "not at the limit" : "rejected");
		agreed = false;
	}
	aql_code_close(code);
	return agreed && held_back;
}

int main(int argc, char **argv)
{
	puts("TAP version 13");
	for (int i = 1; i < argc; i++) {
		char name[128];

		(void)snprintf(name, sizeof(name), "the register limit is clang's in %s",
			       basename(argv[i]));
		tap_result(agrees(argv[i]), name);
	}
	return tap_end();
}
