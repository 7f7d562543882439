// SPDX-License-Identifier: MIT
#include "blocks/stream.h"

bool stream_peek(const struct stream *stream, uint64_t skip, uint32_t *dwords, size_t count)
{
	uint64_t position = stream->next + skip;

	while (count) {
		size_t part = count;

		if (stream->ring_dwords) {
			position %= stream->ring_dwords;
			part = MIN(count, stream->ring_dwords - position);
		}
		/* The execute bit is known to matter only for the command processor. */
		if (!(stream->agent.client == CLIENT_CPF ? mem_fetch : mem_read)
		    (&stream->agent, stream->base + 4 * position, dwords, 4 * part))
			return false;
		position += part;
		dwords += part;
		count -= part;
	}
	return true;
}

bool poll_satisfied(unsigned int function, uint32_t value, uint32_t reference)
{
	switch (function) {
	case 1:
		return value < reference;
	case 2:
		return value <= reference;
	case 3:
		return value == reference;
	case 4:
		return value != reference;
	case 5:
		return value >= reference;
	case 6:
		return value > reference;
	default:
		return true;
	}
}
