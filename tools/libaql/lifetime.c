// SPDX-License-Identifier: MIT
/* The kernels that run a module's constructors and destructors. */
#include "launch.h"

/* They call through pointers, so the compiler cannot tell how much stack they need. */
#define STACK_BYTES	(64U << 10)

int libaql_run_alone(const struct aql_kernel *kernel)
{
	struct aql_launch launch = {
		.kernel = kernel,
		.grid = AQL_DIM3(1),
		.group = AQL_DIM3(1),
		.dynamic_stack = STACK_BYTES,
	};
	struct aql_queue *queue;
	int error = aql_queue_create(kernel->device, NULL, &queue, 0);

	if (error)
		return error;
	queue->single_wave = true;
	error = aql_launch_kernel(queue, &launch, sizeof(launch)) ?:
		aql_queue_finish(queue, AQL_FOREVER);
	aql_queue_destroy(queue);
	return error;
}
