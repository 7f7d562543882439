/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel tracepoints, recorded in a tracefs instance that disturbs nobody else's tracing. */
#ifndef SELFTESTS_TRACE_H
#define SELFTESTS_TRACE_H

#include <stdbool.h>

/* Defines the event aql_selftests:@name at a kernel function, until trace_remove(). */
bool trace_probe(const char *name, const char *function);
/* Enables @events, written as for set_event. False without access to tracefs. */
bool trace_start(const char *events);
/* Stops recording and returns the events, to be freed. */
char *trace_stop(void);
void trace_remove(void);

#endif
