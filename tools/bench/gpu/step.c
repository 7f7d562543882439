// SPDX-License-Identifier: MIT
#include <libaql_device.h>

/* Adds 1 to a count by way of another address, which shows that address to be mapped. */
AQL_KERNEL void step(volatile uint32_t *via, uint32_t *count)
{
	*via = *count + 1;
	*count = *via;
}
