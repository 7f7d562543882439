/* SPDX-License-Identifier: MIT */
/* A kernel argument as "aqlctl run" takes it. Functions that return nothing exit on failure. */
#ifndef AQLCTL_ARGUMENT_H
#define AQLCTL_ARGUMENT_H

#include <libaql.h>

#include "aqlctl.h"

/* A file behind a pointer argument. */
struct buffer {
	char *path;
	bool is_input, is_output;
	uint64_t size;
	/* The input's descriptor, open from buffer_prepare() until buffer_load(). */
	int source;
	void *memory;
	/* The regular file that is replaced or created; NULL for a pipe or device. */
	char *target;
	/* The temporary file that holds the result from buffer_stage() until buffer_commit(). */
	char *staged;
};

struct argument {
	/* As typed, for messages. */
	const char *text;
	/* Points at the argument's value, for aql_launch.args. */
	void *value;
	struct buffer buffer;
};

/* argument.c */

/* Reads @text as the @index-th argument of @kernel, and opens its file if it has one. */
void argument_parse(struct argument *argument, const char *text,
		    const struct aql_kernel_info *kernel, uint32_t index);
void argument_free(struct argument *argument);

/* buffer.c */

/* Finds the size of an input, and whether an output could be written. Changes no file. */
void buffer_prepare(struct buffer *buffer);
/* Allocates the buffer on the GPU, and copies an input into it. */
void buffer_load(struct buffer *buffer, struct aql_device *device, unsigned int memory_flags);
/*
 * Writes an output beside its file, and then moves it over that. Staging all before the
 * first commit means that a full disk changes none. They return false after a message.
 */
bool buffer_stage(struct buffer *buffer);
bool buffer_commit(struct buffer *buffer);
/* Removes what is staged but not committed. Safe in a signal handler. */
void buffer_discard(const struct buffer *buffer);
/* Discards the buffer and frees its names. */
void buffer_free(struct buffer *buffer);

/* save.c */

/*
 * Saves every output among @arguments, or returns false after a message. A signal that ends
 * the program meanwhile leaves the files as they were. On return such signals stay blocked,
 * so that the exit status tells whether the files have changed.
 */
bool save_outputs(struct argument *arguments, uint32_t count);

#endif /* AQLCTL_ARGUMENT_H */
