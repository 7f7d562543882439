// SPDX-License-Identifier: MIT
#include <libaql_device.h>

extern __attribute__((visibility("default"))) uint32_t elsewhere;

AQL_KERNEL void needy(void)
{
	elsewhere = 1;
}
