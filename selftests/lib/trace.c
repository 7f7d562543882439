// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace.h"
#include "util.h"

#define INSTANCE	"/sys/kernel/tracing/instances/aql-selftests"
#define KPROBES		"/sys/kernel/tracing/kprobe_events"

bool trace_probe(const char *name, const char *function)
{
	char definition[128];

	snprintf(definition, sizeof(definition), "p:aql_selftests/%s %s", name, function);
	return write_text(KPROBES, definition);
}

bool trace_start(const char *events)
{
	char *list, *rest;

	rmdir(INSTANCE);
	if (mkdir(INSTANCE, 0700))
		return false;
	/* Events of different CPUs are compared by their order. */
	require(write_text(INSTANCE "/trace_clock", "global"));

	list = strdup(events);
	require(list);
	for (char *event = strtok_r(list, " ", &rest); event; event = strtok_r(NULL, " ", &rest)) {
		if (!write_text(INSTANCE "/set_event", event))
			give_up(__FILE__, __LINE__, "there is no tracepoint %s", event);
	}
	free(list);
	return true;
}

char *trace_stop(void)
{
	char *text;

	require(write_text(INSTANCE "/tracing_on", "0"));
	text = read_text(INSTANCE "/trace");
	require(text);
	return text;
}

void trace_remove(void)
{
	rmdir(INSTANCE);
	write_text(KPROBES, "-:aql_selftests/");
}
