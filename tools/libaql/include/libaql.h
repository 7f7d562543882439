/* SPDX-License-Identifier: MIT */
#ifndef LIBAQL_H
#define LIBAQL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <aql/hsa.h>
#include <aql_drm.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * - A function that returns ``int`` gives 0 (or a count) on success and a
 *   negative errno on failure; aql_error() then has one line that names the
 *   cause. Errors from the kernel keep the meaning that ``aql_drm.h`` gives them.
 * - The library starts no thread, installs no handler and prints nothing.
 * - Any thread may make any call, except on an object that another is ending.
 *   Functions that end an object accept NULL.
 * - Deadlines are absolute, see aql_deadline(). Waits resume after a POSIX signal.
 */

struct aql_code;
struct aql_device;
struct aql_event_ring;
struct aql_kernel;
struct aql_module;
struct aql_queue;
struct aql_signal;

/* A deadline that never comes. One of 0 only tests. */
#define AQL_FOREVER	INT64_MAX

/* Room for any text that the library formats, but for long names and paths. */
#define AQL_TEXT_BYTES	512

/**
 * aql_error() - Say why this thread's latest failed call failed.
 * Return: One line with no newline, valid until the thread's next call of the library.
 */
const char *aql_error(void);

/**
 * aql_deadline() - Turn a timeout into a deadline.
 * @timeout_ns: Nanoseconds from now.
 * Return: Nanoseconds of ``CLOCK_MONOTONIC``, at most %AQL_FOREVER.
 */
int64_t aql_deadline(uint64_t timeout_ns);

#include "libaql/gpu.h"
#include "libaql/memory.h"
#include "libaql/signal.h"
#include "libaql/queue.h"
#include "libaql/text.h"
#include "libaql/code.h"
#include "libaql/launch.h"

#ifdef __cplusplus
}
#endif

#endif /* LIBAQL_H */
