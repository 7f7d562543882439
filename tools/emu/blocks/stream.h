/* SPDX-License-Identifier: MIT */
/* A stretch of command dwords in a ring or an indirect buffer. */
#ifndef EMU_STREAM_H
#define EMU_STREAM_H

#include "blocks/mem.h"

enum verdict {
	PACKET_DONE,
	PACKET_AGAIN,	/* it has done part of its work */
	PACKET_WAITS,	/* for a value in memory or a register */
	PACKET_FAILED,	/* the reason has been reported, and the queue stops */
};

static inline enum verdict verdict_of(bool succeeded)
{
	return succeeded ? PACKET_DONE : PACKET_FAILED;
}

struct stream {
	struct agent agent;
	uint64_t base;
	uint64_t ring_dwords;	/* 0 for a buffer, which does not wrap */
	uint64_t next, end;	/* in dwords */
};

static inline uint64_t stream_left(const struct stream *stream)
{
	return stream->end > stream->next ? stream->end - stream->next : 0;
}

/* Reads @count dwords that lie @skip past the next one, without consuming them. */
bool stream_peek(const struct stream *stream, uint64_t skip, uint32_t *dwords, size_t count);

/* The comparison that PM4 and SDMA polls share, by its number in their packets. */
bool poll_satisfied(unsigned int function, uint32_t value, uint32_t reference);

#endif
