// SPDX-License-Identifier: MIT
/* What validation costs. */
#include <err.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <aql/validate.h>

#include "rows.h"

#define BATCH		64
#define SAMPLES		500
/* Runs in a sample that is too short for the clock. */
#define REPEATS		1000

static struct client client;

static double run_batch(void *queue)
{
	double start = now();

	client_run(&client, queue, BATCH);
	return now() - start;
}

void row_checked_batch(const char *row, const struct driver *driver)
{
	struct queue checked = { .checked = true }, direct = {};
	struct subject subjects[] = {
		{ "ours", run_batch, &checked },
		{ "peer", run_batch, &direct },
	};

	client_open(&client, driver);
	queue_start(&client, &checked);
	queue_start(&client, &direct);
	measure(row, &microseconds, subjects, 2, SAMPLES);
}

static double validate_batch(void *opaque)
{
	const union aql_packet *packets = opaque;
	struct drm_aql_violation violation;
	double start = now();

	for (int repeat = 0; repeat < REPEATS; repeat++) {
		/* The compiler must take the packets for new ones. */
		__asm__ volatile("" : : "r"(packets) : "memory");
		for (int i = 0; i < BATCH; i++)
			if (!aql_validate_packet(&packets[i], false, &violation))
				errx(1, "packet %d breaks rule %u", i, violation.rule);
	}
	return (now() - start) / REPEATS;
}

static double null_call(void *unused)
{
	double start = now();

	for (int repeat = 0; repeat < REPEATS; repeat++)
		syscall(SYS_getppid);
	return (now() - start) / REPEATS;
}

void row_validate(const char *row, const struct driver *driver)
{
	static union aql_packet packets[BATCH] __attribute__((aligned(64)));
	struct subject subjects[] = {
		{ "ours", validate_batch, packets },
		{ "peer", null_call, NULL },
	};

	for (uint32_t i = 0; i < BATCH; i++)
		packets[i].dispatch = (struct aql_dispatch_packet){
			.header = aql_header(AQL_PACKET_DISPATCH, i % 2, i % 3, AQL_FENCE_SYSTEM),
			.setup = 3,
			.workgroup_size_x = 1 + i,
			.workgroup_size_y = 1 + i % 4,
			.workgroup_size_z = 2,
			.grid_size_x = 1000 + i, .grid_size_y = 100, .grid_size_z = 10,
			.group_segment_size = 512 * i,
			.kernel_object = 0x7f0000000000 + 64 * i,
			.kernarg_address = 0x7e0000000000 + 256 * i,
			.completion_signal = i % 8 ? 0 : 0x7d0000000000 + 64 * i,
		};
	measure(row, &nanoseconds, subjects, 2, SAMPLES);
}
