/* SPDX-License-Identifier: MIT */
#ifndef LIBAQL_LAUNCH_INTERNAL_H
#define LIBAQL_LAUNCH_INTERNAL_H

#include "code.h"
#include "queue.h"

/* Copies the caller's launch, which has @struct_size bytes. */
int libaql_launch_read(const struct aql_queue *queue, const struct aql_launch *given,
		       size_t struct_size, struct aql_launch *launch);
/* Checks @launch and builds all of its packet but the kernarg address. */
int libaql_packet_plan(const struct aql_queue *queue, const struct aql_launch *launch,
		       union aql_packet *packet);
/* Writes the arguments for a planned dispatch, and points it at them. */
void libaql_packet_set_args(const struct aql_queue *queue, const struct aql_launch *launch,
			    void *kernarg, struct aql_dispatch_packet *packet);

/* Checks @launch and gives it scratch, without sending it. */
int libaql_launch_prepare(struct aql_queue *queue, const struct aql_launch *launch);
/* As aql_launch(). Sets *@sent if the launch is in the ring, which it may be after a failure. */
int libaql_launch_send(struct aql_queue *queue, const struct aql_launch *launch, bool *sent);

static inline bool is_dispatch(const union aql_packet *packet)
{
	return (packet->header & AQL_HEADER_TYPE) == AQL_PACKET_DISPATCH;
}

#endif /* LIBAQL_LAUNCH_INTERNAL_H */
