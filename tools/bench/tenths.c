// SPDX-License-Identifier: MIT
/*
 * Whether making an object costs more once many exist. Each row makes a long series and keeps it.
 * "Ours" is the last tenth of the series, and the peer is the first tenth.
 */
#include <string.h>

#include "rows.h"

#define BUFFERS	10000
#define SIGNALS	100000
#define QUEUES	120
/* More than the hardware has slots. */
#define UNTIMED_QUEUES	20

struct series {
	struct client client;
	unsigned int made;
	struct aql_amd_signal *signals;
	struct queue queues[QUEUES];
};

static struct series series;

static void measure_tenths(const char *row, double (*make)(void *series), unsigned int count)
{
	const struct subject first = { "peer", make, &series }, last = { "ours", make, &series };
	unsigned int tenth = count / 10;

	measure_block(row, &microseconds, &first, tenth);
	for (unsigned int i = 0; i < count - 2 * tenth; i++)
		make(&series);
	measure_block(row, &microseconds, &last, tenth);
}

/* Creates a page of CPU-visible VRAM, binds it and maps it. */
static double make_buffer(void *opaque)
{
	const struct series *buffers = opaque;
	double start = now();
	void *memory;

	check(aql_alloc(device_of(buffers->client.gpu), PAGE_BYTES, AQL_MEMORY_VRAM, &memory));
	return now() - start;
}

void row_alloc_growth(const char *row, const struct driver *driver)
{
	client_open(&series.client, driver);
	measure_tenths(row, make_buffer, BUFFERS);
}

static double make_signal(void *opaque)
{
	struct series *signals = opaque;
	struct signal signal = { .amd = &signals->signals[signals->made++] };
	double start = now();

	signals->client.driver->signal_create(signals->client.gpu, &signal);
	return now() - start;
}

void row_signal_growth(const char *row, const struct driver *driver)
{
	client_open(&series.client, driver);
	series.signals = driver->alloc(series.client.gpu, SIGNALS * sizeof(*series.signals));
	memset(series.signals, 0, SIGNALS * sizeof(*series.signals));
	measure_tenths(row, make_signal, SIGNALS);
}

static double make_queue(void *opaque)
{
	struct series *queues = opaque;
	double start = now();

	queue_start(&queues->client, &queues->queues[queues->made++]);
	return now() - start;
}

/* A queue that finds a free slot is also loaded, which would make the first tenth look dear. */
void row_queue_growth(const char *row, const struct driver *driver)
{
	client_open(&series.client, driver);
	for (unsigned int i = 0; i < QUEUES; i++) {
		driver->queue_alloc(series.client.gpu, &series.queues[i]);
		series.queues[i].checked = true;
	}
	for (unsigned int i = 0; i < UNTIMED_QUEUES; i++)
		make_queue(&series);
	measure_tenths(row, make_queue, QUEUES - UNTIMED_QUEUES);
}
