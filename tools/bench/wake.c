// SPDX-License-Identifier: MIT
/* From the doorbell until a thread that was asleep runs, and knows which signal woke it. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "rows.h"

#define SAMPLES		300
#define WATCHED		4000
#define MANY_SIGNALS	(1U << 20)
/* A prime, to visit signals all over the array. */
#define STRIDE		7919
/* Lets both processors go idle, as they would while a kernel runs. */
#define PAUSE_US	300

struct waker {
	struct client client;
	struct queue queue;
	struct signal *signals;
	size_t count, target;
	/* The waiter watches all signals and is not told the target. */
	bool blind;

	sem_t may_sleep, has_woken;
	/* The waiter's stat file in /proc, and whether it has left the semaphore behind. */
	int stat;
	bool waiting;
	double woke_at;
};

static void *waiter(void *opaque)
{
	struct waker *waker = opaque;
	const struct driver *driver = waker->client.driver;

	waker->stat = open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
	for (;;) {
		size_t fired;

		sem_wait(&waker->may_sleep);
		fired = waker->target;
		__atomic_store_n(&waker->waiting, true, __ATOMIC_RELEASE);
		if (waker->blind)
			fired = driver->wait_many(waker->client.gpu, waker->signals, waker->count);
		else
			driver->wait(waker->client.gpu, &waker->signals[fired]);
		waker->woke_at = now();

		if (fired != waker->target || waker->signals[fired].amd->value)
			errx(1, "woke for signal %zu instead of %zu", fired, waker->target);
		waker->waiting = false;
		sem_post(&waker->has_woken);
	}
	return NULL;
}

static bool is_asleep(const struct waker *waker)
{
	char text[64] = "";

	if (!__atomic_load_n(&waker->waiting, __ATOMIC_ACQUIRE))
		return false;
	if (pread(waker->stat, text, sizeof(text) - 1, 0) < 0)
		err(1, "/proc/thread-self/stat");
	return strstr(text, ") S ");
}

static double sample(void *opaque)
{
	struct waker *waker = opaque;
	double start;

	waker->target = (waker->target + STRIDE) % waker->count;
	publish_barrier(&waker->queue, &waker->signals[waker->target]);
	sem_post(&waker->may_sleep);
	do
		usleep(PAUSE_US);
	while (!is_asleep(waker));

	start = now();
	queue_ring(&waker->client, &waker->queue);
	sem_wait(&waker->has_woken);
	if (waker->woke_at < start)
		errx(1, "the packet ran before its doorbell");
	return waker->woke_at - start;
}

static struct subject start_waker(struct waker *waker, const struct driver *driver, size_t count,
				  bool blind)
{
	pthread_t thread;

	client_open(&waker->client, driver);
	queue_start(&waker->client, &waker->queue);
	client_run(&waker->client, &waker->queue, 1);
	waker->signals = count > 1 ? client_signals(&waker->client, count) : &waker->client.done;
	waker->count = count;
	waker->blind = blind;
	if (blind)
		driver->watch(waker->client.gpu, waker->signals, count);
	sem_init(&waker->may_sleep, 0, 0);
	sem_init(&waker->has_woken, 0, 0);
	if (pthread_create(&thread, NULL, waiter, waker))
		errx(1, "cannot start the waiter");
	return (struct subject){ driver->side, sample, waker };
}

static struct waker wakers[2];

void row_wake(const char *row, const struct driver *driver)
{
	struct subject subject = start_waker(wakers, driver, 1, false);

	measure(row, &microseconds, &subject, 1, SAMPLES);
}

void row_wake_many(const char *row, const struct driver *driver)
{
	struct subject subject = start_waker(wakers, driver, WATCHED, true);

	measure(row, &microseconds, &subject, 1, SAMPLES / 3);
}

void row_wake_scale(const char *row, const struct driver *driver)
{
	/* A client has one signal already. */
	struct subject subjects[] = {
		start_waker(&wakers[0], driver, MANY_SIGNALS - 1, false),
		start_waker(&wakers[1], driver, 1, false),
	};

	subjects[1].side = "peer";
	measure(row, &microseconds, subjects, 2, SAMPLES);
}
