/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_EVENTFD_H
#define AQL_EVENTFD_H

struct aql_eventfds;
struct aql_signals;

struct aql_eventfds *aql_eventfds_create(struct aql_signals *signals);
void aql_eventfds_destroy(struct aql_eventfds *eventfds);

#endif
