// SPDX-License-Identifier: MIT
#include <libaql_device.h>

AQL_KERNEL void square(uint32_t *out)
{
	uint32_t i = aql_global_id();

	out[i] = i * i;
}
