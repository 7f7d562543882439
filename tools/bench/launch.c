// SPDX-License-Identifier: MIT
/* What aql_launch() and aql_queue_finish() cost, beside a raw packet and a raw wait. */
#include <err.h>

#include "rows.h"

#define SAMPLES	300

/* gpu/step.c as a code object. */
__asm__(".pushsection .rodata; step_code: .incbin \"step.hsaco\"; step_code_end: .popsection");
extern const uint8_t step_code[], step_code_end[];

struct launcher {
	struct aql_queue *queue;
	const struct aql_kernel *kernel;
	/* The kernel's two words. */
	uint32_t *via, *count;
	uint32_t steps;
};

static struct client client;

static double launch_and_finish(void *opaque)
{
	struct launcher *launcher = opaque;
	double start = now(), elapsed;

	check(aql_launch(launcher->queue, &(struct aql_launch){
		.kernel = launcher->kernel,
		.grid = AQL_DIM3(1),
		.group = AQL_DIM3(1),
		.args = (void *[]){ (void *)&launcher->via, (void *)&launcher->count },
	}));
	check(aql_queue_finish(launcher->queue, aql_deadline(PATIENCE_NS)));
	elapsed = now() - start;
	if (*launcher->count != ++launcher->steps)
		errx(1, "%u of %u kernels have run", *launcher->count, launcher->steps);
	return elapsed;
}

static double run_raw(void *queue)
{
	double start = now();

	client_run(&client, queue, 1);
	return now() - start;
}

static void start_launcher(struct launcher *launcher, struct aql_device *device)
{
	struct aql_queue_options options = { .flags = AQL_QUEUE_DIRECT };
	struct aql_module *module;
	struct aql_code *code;

	check(aql_code_parse(step_code, step_code_end - step_code, &code));
	check(aql_module_load(device, code, &module));
	aql_code_close(code);
	check(aql_module_kernel(module, "step", &launcher->kernel));
	check(aql_queue_create(device, &options, &launcher->queue));
	check(aql_alloc(device, 2 * sizeof(uint32_t), AQL_MEMORY_SHARED, (void *)&launcher->via));
	launcher->count = launcher->via + 1;
}

void row_launch(const char *row, const struct driver *driver)
{
	struct launcher launcher = {};
	struct queue raw = {};
	struct subject subjects[] = {
		{ "ours", launch_and_finish, &launcher },
		{ "peer", run_raw, &raw },
	};

	client_open(&client, driver);
	queue_start(&client, &raw);
	start_launcher(&launcher, device_of(client.gpu));
	measure(row, &microseconds, subjects, 2, SAMPLES);
}
