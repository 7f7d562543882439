// SPDX-License-Identifier: MIT
/* Variables that share their names. Built three times, with UNIT 1 to 3, and linked. */
#include <libaql_device.h>

#if !defined(UNIT) || UNIT == 1
uint32_t shadowed = 1;

AQL_KERNEL void nothing(void)
{
}
#else
static __attribute__((used)) uint32_t shadowed = UNIT;
static __attribute__((used)) uint32_t ambiguous = UNIT;
#endif
