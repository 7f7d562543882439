// SPDX-License-Identifier: MIT
/* Making things and ending them: queues, buffers, clients and the driver itself. */
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rows.h"

#define SAMPLES		30
#define BUFFER_BYTES	(2UL << 20)
/* amdkfd ends a process in the background, which the next sample must not pay for. */
#define TEARDOWN_US	50000

static struct client client;
static struct queue queue;

static double queue_cycle(void *unused)
{
	double start = now();

	queue_start(&client, &queue);
	client_run(&client, &queue, 1);
	client.driver->queue_destroy(client.gpu, &queue);
	return now() - start;
}

void row_queue_cycle(const char *row, const struct driver *driver)
{
	client_open(&client, driver);
	measure(row, &microseconds, &(struct subject){ driver->side, queue_cycle, NULL }, 1,
		SAMPLES);
}

static double buffer_cycle(void *place)
{
	const struct driver *driver = client.driver;
	uint64_t address = (uintptr_t)place;
	double start = now();

	driver->unmap_vram(client.gpu, address, BUFFER_BYTES,
			   driver->map_vram(client.gpu, address, BUFFER_BYTES));
	return now() - start;
}

/* A live queue gives the address space a VMID, and with it a TLB to flush. */
void row_buffer_cycle(const char *row, const struct driver *driver)
{
	void *place = reserve_addresses(BUFFER_BYTES);

	client_open(&client, driver);
	queue_start(&client, &queue);
	client_run(&client, &queue, 1);
	measure(row, &microseconds, &(struct subject){ driver->side, buffer_cycle, place }, 1,
		SAMPLES);

	/* The same mapping once more, and a kernel that would fault without it. */
	driver->map_vram(client.gpu, (uintptr_t)place, BUFFER_BYTES);
	client_route_via(&client, (uintptr_t)place + BUFFER_BYTES - sizeof(uint32_t));
	client_run(&client, &queue, 1);
}

/* amdkfd keeps its state by process, so each sample needs a new one. */
static double first_dispatch(void *shared)
{
	double *elapsed = shared;

	if (in_child()) {
		double start = now();

		client_open(&client, client.driver);
		queue_start(&client, &queue);
		client_run(&client, &queue, 1);
		*elapsed = now() - start;
		_exit(0);
	}
	usleep(TEARDOWN_US);
	return *elapsed;
}

void row_first_dispatch(const char *row, const struct driver *driver)
{
	void *shared = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);

	if (shared == MAP_FAILED)
		err(1, "mmap");
	client.driver = driver;
	measure(row, &microseconds, &(struct subject){ driver->side, first_dispatch, shared }, 1,
		SAMPLES / 4);
}

static double load(void *opaque)
{
	char **command = opaque;
	double start = now();

	if (in_child()) {
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	return now() - start;
}

/* Both drivers probe before insmod returns. A kernel then shows that this one has. */
void row_load(const struct driver *driver, char **command)
{
	measure_block("load", &milliseconds, &(struct subject){ driver->side, load, command }, 1);
	driver->discover();
	client_open(&client, driver);
	queue_start(&client, &queue);
	client_run(&client, &queue, 1);
}
