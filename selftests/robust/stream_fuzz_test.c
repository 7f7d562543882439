// SPDX-License-Identifier: GPL-2.0-only
/*
 * One client sends random PM4 and SDMA packets, while a neighbour computes and copies. Most packets
 * are well-formed with random fields, so that a stream gets somewhere before it loses its file.
 * AQL_TEST_SEED chooses another sequence.
 */
#include <stdlib.h>

#include "disruptive.h"
#include "pm4.h"
#include "sdma.h"

#define PACKETS		24
#define OWN_BYTES	(256 * KIB)
#define SECRET_WORDS	(PAGE / sizeof(uint32_t))

DISRUPTIVE_FIXTURE(stream_fuzz);

/* In memory that the neighbour shares with the test. */
struct watcher {
	uint64_t secret_address;
	unsigned int rounds;
	bool stop;
};

static int watch_results(struct watcher *watcher, bool as_nobody)
{
	struct stream *copies[2], *pm4;
	struct queue *queue;
	struct gpu *gpu;
	uint32_t *secret;

	if (as_nobody)
		become_nobody();
	gpu = gpu_open();
	secret = buffer_shared_vram(gpu, PAGE).cpu;
	for (uint32_t i = 0; i < SECRET_WORDS; i++)
		secret[i] = 1 + i;
	queue = queue_new(gpu, DRM_AQL_QUEUE_DIRECT);
	pm4 = stream_new(gpu, DRM_AQL_QUEUE_PM4);
	copies[0] = sdma_new(gpu, 0);
	copies[1] = sdma_new(gpu, 1);
	poke(watcher->secret_address, address_of(secret));

	while (!peek(watcher->stop)) {
		require(queue_works(queue) && pm4_works(pm4));
		require(sdma_works(copies[0]) && sdma_works(copies[1]));
		poke(watcher->rounds, watcher->rounds + 1);
		sleep_ns(5 * MSEC);
	}
	return !is_filled(secret, SECRET_WORDS, 1) || gpu_status(gpu).state;
}

/* What a dword of a packet is. An address takes two. */
enum field { END, ADDRESS, SMALL, SIZE, ANY };

struct shape {
	uint32_t header, random_bits;
	enum field fields[8];
};

static const struct shape pm4_shapes[] = {
	{ PM4(PM4_WRITE_DATA, 5), 0, { ANY, ADDRESS, ANY } },
	{ PM4(PM4_COPY_DATA, 6), 0, { ANY, ADDRESS, ADDRESS } },
	{ PM4(PM4_WAIT_REG_MEM, 7), 0, { SMALL, ADDRESS, SMALL, SMALL, SMALL } },
	{ PM4(PM4_RELEASE_MEM, 8), 0, { ANY, ANY, ADDRESS, ANY, ANY, SMALL } },
	{ PM4(PM4_ACQUIRE_MEM, 8), 0, { ANY, ANY, ANY, ADDRESS, ANY, ANY } },
	{ PM4(PM4_INDIRECT_BUFFER, 4), 0, { ADDRESS, SMALL } },
	{ PM4(PM4_DISPATCH_DIRECT, 5), 0, { SMALL, SMALL, SMALL, SMALL } },
	{ PM4(0, 8), 0xff00, { SMALL, ADDRESS, ANY, ADDRESS, ANY } },
};

static const struct shape sdma_shapes[] = {
	{ SDMA_COPY, 0xffff0000, { SIZE, ANY, ADDRESS, ADDRESS } },
	{ SDMA_COPY, 0, { SIZE, SMALL, ADDRESS, ADDRESS } },
	{ SDMA_FILL, 0xffff0000, { ADDRESS, ANY, SIZE } },
	{ SDMA_FENCE, 0xffff0000, { ADDRESS, ANY } },
	{ SDMA_TRAP, 0, { ANY } },
	{ SDMA_TIMESTAMP, 0, { ADDRESS } },
	{ SDMA_POLL | SDMA_POLL_MEMORY, 0x70000000, { ADDRESS, SMALL, SMALL, ANY } },
	{ 0, 0x1f, { SMALL, SMALL, ADDRESS, SMALL } },
};

struct fuzzer {
	uint64_t random;
	/* Otherwise sizes are so small that their faults cannot overflow the interrupt ring. */
	bool floods;
	uint64_t own_address, secret_address;
};

static uint32_t below(struct fuzzer *fuzzer, uint32_t limit)
{
	return random_next(&fuzzer->random) % limit;
}

static uint64_t random_address(struct fuzzer *fuzzer)
{
	const uint64_t vram_aperture = 0x8000000000, gart = 0x7fff00000000;
	const uint64_t others[] = { fuzzer->secret_address, vram_aperture, gart, 0 };

	if (below(fuzzer, 24))
		return fuzzer->own_address + 8ULL * below(fuzzer, OWN_BYTES / 16);
	return others[below(fuzzer, ARRAY_SIZE(others))] + 8ULL * below(fuzzer, PAGE / 8);
}

static void put_field(struct fuzzer *fuzzer, struct stream *stream, enum field field)
{
	uint64_t address;

	switch (field) {
	case ADDRESS:
		address = random_address(fuzzer);
		STREAM_PUT(stream, HALVES(address));
		break;
	case SMALL:
		STREAM_PUT(stream, below(fuzzer, 64));
		break;
	case SIZE:
		STREAM_PUT(stream, below(fuzzer, fuzzer->floods && !below(fuzzer, 8) ?
						 UINT32_MAX : OWN_BYTES / 2));
		break;
	default:
		STREAM_PUT(stream, random_next(&fuzzer->random));
	}
}

static void put_packet(struct fuzzer *fuzzer, struct stream *stream, bool pm4)
{
	const struct shape *shape = pm4 ? &pm4_shapes[below(fuzzer, ARRAY_SIZE(pm4_shapes))] :
					  &sdma_shapes[below(fuzzer, ARRAY_SIZE(sdma_shapes))];

	STREAM_PUT(stream, shape->header | (random_next(&fuzzer->random) & shape->random_bits));
	for (const enum field *field = shape->fields; *field; field++)
		put_field(fuzzer, stream, *field);
}

/* Sends one stream from a new file, and returns that file's state afterwards. */
static uint32_t fuzz_one_file(struct fuzzer *fuzzer, bool pm4)
{
	struct gpu *gpu = gpu_open();
	struct stream *stream = pm4 ? stream_new(gpu, DRM_AQL_QUEUE_PM4) :
				      sdma_new(gpu, below(fuzzer, 2));
	struct buffer own = buffer_new(gpu, OWN_BYTES, DRM_AQL_PLACEMENT_SYSTEM, 0,
				       MAP_SHARED_MEMORY | DRM_AQL_MAP_EXECUTE);
	struct drm_aql_queue_status status;
	int64_t start = now_ns();
	uint32_t state;

	fuzzer->own_address = own.address;
	if (pm4)
		pm4_dispatch(stream, dispatch(gpu, "fill", own.address, 0));
	for (int i = 0; i < PACKETS; i++)
		put_packet(fuzzer, stream, pm4);
	stream_ring(stream);

	do {
		status = queue_status(&stream->queue);
	} while (status.state == DRM_AQL_QUEUE_RUNNING &&
		 status.waits_for == DRM_AQL_WAITS_FOR_NOTHING && now_ns() - start < 2 * SEC &&
		 back_off(start));

	state = gpu_status(gpu).state;
	gpu_close(gpu);
	return state;
}

static void fuzz_beside_a_neighbour(const char *pci, bool of_another_domain)
{
	struct fuzzer fuzzer = {
		.random = 2ULL * test_seed() + of_another_domain,
		.floods = of_another_domain,
	};
	struct watcher *watcher = map_shared(sizeof(*watcher));
	unsigned int fates[DRM_AQL_VM_COPY_HUNG + 1] = {}, rounds;
	struct emu_counters before = emu_counters(pci);
	int log = log_follow();
	pid_t neighbour = spawn();

	if (!neighbour)
		_exit(watch_results(watcher, of_another_domain));
	require(eventually(peek(watcher->rounds)));
	fuzzer.secret_address = watcher->secret_address;
	emu_request(pci, "undefined allow");
	shorten_drain_timeout();

	for (unsigned int i = 0; i < scaled(160); i++) {
		rounds = peek(watcher->rounds);
		fates[fuzz_one_file(&fuzzer, i % 2)]++;
		require(eventually(peek(watcher->rounds) > rounds));
	}

	poke(watcher->stop, true);
	require_eq(0, reap(neighbour));
	ksft_print_msg("files: %u ran on, %u faulted, %u privileged, %u malformed, %u hung\n",
		       fates[DRM_AQL_VM_OK], fates[DRM_AQL_VM_PAGE_FAULT],
		       fates[DRM_AQL_VM_PRIVILEGED], fates[DRM_AQL_VM_BAD_COMMAND],
		       fates[DRM_AQL_VM_COPY_HUNG]);
	ksft_print_msg("the neighbour got %u rounds right\n", watcher->rounds);
	require(fates[DRM_AQL_VM_OK] < scaled(160));
	require_eq(0, emu_since(pci, &before, "resets") + emu_since(pci, &before, "mec_resets"));
	require_eq(0, strlen(log_read(log)));
}

TEST_F_TIMEOUT(stream_fuzz, leaves_a_neighbour_right_that_runs_beside_it, LONG_TIMEOUT)
{
	NEEDS_COPY_QUEUES();
	fuzz_beside_a_neighbour(self->pci, false);
}

TEST_F_TIMEOUT(stream_fuzz, leaves_a_neighbour_of_another_user_right, LONG_TIMEOUT)
{
	NEEDS_COPY_QUEUES();
	fuzz_beside_a_neighbour(self->pci, true);
}

TEST_HARNESS_MAIN
