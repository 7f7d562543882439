// SPDX-License-Identifier: MIT
/* Their pointers count dwords, and a doorbell carries the write pointer. */
#include <inttypes.h>
#include <string.h>

#include "peer/peer.h"
#include "report.h"

#define MAX_RINGS		16
#define DOORBELL_OFFSET		0x0ffffffc

static struct ring {
	bool mapped, halted;
	struct ring_setup setup;
	struct pm4 pm4;
} rings[MAX_RINGS];

#define for_each_ring(each)	for (struct ring *each = rings; each < rings + MAX_RINGS; each++)

static struct ring *find(const struct seat *seat)
{
	for_each_ring(ring)
		if (ring->mapped && !memcmp(&ring->setup.seat, seat, sizeof(*seat)))
			return ring;
	return NULL;
}

bool ring_is_mapped(const struct seat *seat)
{
	return find(seat);
}

void ring_unmap(const struct seat *seat)
{
	struct ring *ring = find(seat);

	if (ring)
		ring->mapped = false;
}

void ring_map(const struct ring_setup *setup)
{
	ring_unmap(&setup->seat);
	for_each_ring(ring) {
		if (ring->mapped)
			continue;
		*ring = (struct ring){
			.mapped = true,
			.setup = *setup,
			.pm4.seat = setup->seat,
			.pm4.privileged = true,
			.pm4.streams[0] = {
				.agent = { "a kernel ring", HUB_GC, CLIENT_CPF, 0, false },
				.base = setup->base,
				.ring_dwords = setup->dwords,
			},
		};
		return;
	}
	complain("more than %d kernel rings", MAX_RINGS);
}

void rings_doorbell(uint32_t offset, uint64_t value)
{
	for_each_ring(ring) {
		struct stream *stream = &ring->pm4.streams[0];

		if (!ring->mapped || (ring->setup.doorbell_control & DOORBELL_OFFSET) != offset)
			continue;
		if (value - stream->next > stream->ring_dwords)
			complain("write pointer %#" PRIx64 " on a kernel ring that is at %#" PRIx64,
				 value, stream->next);
		else
			stream->end = value;
		engines_kick();
	}
}

enum progress rings_step(void)
{
	enum progress most = PROGRESS_IDLE;

	for_each_ring(ring) {
		struct stream *stream = &ring->pm4.streams[0];
		const struct seat *seat = &ring->setup.seat;
		enum verdict verdict;

		if (!ring->mapped || ring->halted || (!ring->pm4.level && !stream_left(stream)))
			continue;
		verdict = seat->me == ME_MES && !seat->pipe ? mes_run(stream) : pm4_run(&ring->pm4);
		mem_write32(&stream->agent, ring->setup.rptr_address,
			    stream->next % stream->ring_dwords);
		ring->halted = verdict == PACKET_FAILED;
		most = MAX(most, pm4_progress(verdict));
	}
	return most;
}

void rings_reset(void)
{
	memset(rings, 0, sizeof(rings));
}
