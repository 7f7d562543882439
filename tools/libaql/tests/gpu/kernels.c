// SPDX-License-Identifier: MIT
/* Kernels for the library's tests, built in every version and wave size. */
#include <libaql_device.h>

#define DYNAMIC_LDS	__attribute__((address_space(3)))

AQL_KERNEL void nothing(void)
{
}

AQL_KERNEL void store(uint32_t *place, uint32_t value)
{
	*place = value;
}

AQL_KERNEL void count(uint32_t *counter)
{
	*counter += 1;
}

AQL_KERNEL void wait_for_flag(const volatile uint32_t *flag, volatile uint32_t *finished)
{
	while (!*flag)
		__builtin_amdgcn_s_sleep(100);
	*finished = 1;
}

/* Reverses each group's input through dynamic LDS, and adds a value from static LDS. */
AQL_KERNEL void reverse(uint32_t *out, const uint32_t *in, uint32_t bias)
{
	AQL_LDS volatile uint32_t shared_bias[5];
	DYNAMIC_LDS uint32_t *items = aql_dynamic_lds();

	shared_bias[aql_thread_id() % 5] = bias;
	items[aql_thread_id()] = in[aql_global_id()];
	aql_group_barrier();
	out[aql_global_id()] = items[aql_threads() - 1 - aql_thread_id()] + shared_bias[0];
}

AQL_KERNEL void copy_packet(struct aql_dispatch *out)
{
	*out = *aql_dispatch();
}

AQL_KERNEL void ids(uint32_t (*out)[10])
{
	uint32_t *mine = out[aql_global_id()];

	mine[0] = aql_global_threads();
	mine[1] = aql_global_id();
	mine[2] = aql_groups();
	mine[3] = aql_group_id();
	mine[4] = aql_subgroups();
	mine[5] = aql_subgroup_id();
	mine[6] = aql_subgroup_threads();
	mine[7] = aql_subgroup_thread_id();
	mine[8] = aql_threads();
	mine[9] = aql_thread_id();
}

/* Every lane of a group fills its array before any reads back, so an overlap changes the sum. */
static inline __attribute__((always_inline)) void sum_private(volatile uint32_t *words,
							      uint32_t length, uint32_t *sums)
{
	uint32_t id = aql_global_id(), sum = 0;

	for (uint32_t i = 0; i < length; i++)
		words[i] = id * length + i;
	aql_group_barrier();
	for (uint32_t i = 0; i < length; i++)
		sum += words[i];
	sums[id] += sum;
}

AQL_KERNEL void private_16(uint32_t *sums)
{
	volatile uint32_t words[4];

	sum_private(words, 4, sums);
}

AQL_KERNEL void private_4096(uint32_t *sums)
{
	volatile uint32_t words[1024];

	sum_private(words, 1024, sums);
}

/* NOLINTNEXTLINE(misc-no-recursion): it exists to need a stack of unknown depth. */
static __attribute__((noinline)) uint32_t fibonacci(uint32_t n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

AQL_KERNEL void recurse(uint32_t *out)
{
	out[aql_global_id()] = fibonacci(aql_global_id());
}

/* Initialised, zeroed and constant data, and pointers that only a relocation makes right. */
uint32_t total = 100;
uint32_t zeroed[3000];
const uint32_t primes[] = { 2, 3, 5, 7 };
__attribute__((visibility("default"))) uint32_t exported = 1000;
const uint32_t *volatile third_prime = &primes[2];
uint32_t *volatile to_exported = &exported;

AQL_KERNEL void use_globals(void)
{
	total += *third_prime + *to_exported + zeroed[2999];
	zeroed[2999] = 10000;
}

#ifdef BALLAST_BYTES
__attribute__((visibility("default"))) uint8_t ballast[BALLAST_BYTES];
#endif
