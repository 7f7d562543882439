// SPDX-License-Identifier: MIT
/* Variables with constructors, and a destructor. Built twice, with UNIT 1 and 2, and linked. */
#include <libaql_device.h>

extern "C" {
extern uint32_t constructed, *farewell;
}

struct counted {
	uint32_t value;

	explicit counted(uint32_t first) : value(first)
	{
		*(volatile uint32_t *)&constructed += 1;
	}
};

#if UNIT == 1
uint32_t constructed, *farewell;
counted answer(42);

extern "C" AQL_KERNEL void read_answer(uint32_t *out)
{
	out[0] = answer.value;
	out[1] = constructed;
	farewell = &out[2];
}

static __attribute__((destructor)) void say_farewell()
{
	if (farewell)
		*farewell += 1;
}
#else
counted other(7);
#endif
