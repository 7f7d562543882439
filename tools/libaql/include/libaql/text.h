/* SPDX-License-Identifier: MIT */
#ifndef LIBAQL_TEXT_H
#define LIBAQL_TEXT_H

#ifndef LIBAQL_H
#error "Include <libaql.h> instead."
#endif

/* Text. None of these needs a GPU; those that format behave as snprintf() does. */

/**
 * aql_violation_format() - Explain a broken rule in plain words, with value and limit.
 * @violation: From the validator or from a queue's status.
 * @text: Gets one line that starts with the field's name and a space.
 * @size: Bytes at @text.
 */
int aql_violation_format(const struct drm_aql_violation *violation, char *text, size_t size);

/**
 * aql_queue_status_format() - Say what a queue does or waits for, or what it rejected.
 * @status: From aql_queue_status().
 * @text: Gets one line.
 * @size: Bytes at @text.
 * @struct_size: Added by the macro.
 */
int aql_queue_status_format(const struct drm_aql_queue_status *status, char *text, size_t size,
			    size_t struct_size);

/**
 * aql_vm_status_format() - Say which fault or reset ended a file's work.
 * @status: From aql_device_status().
 * @text: Gets one line.
 * @size: Bytes at @text.
 * @struct_size: Added by the macro.
 */
int aql_vm_status_format(const struct drm_aql_vm_status *status, char *text, size_t size,
			 size_t struct_size);

/**
 * aql_queue_state_name() - Name a queue's state in one word, such as "rejected".
 * @state: An &enum drm_aql_queue_state.
 */
const char *aql_queue_state_name(uint32_t state);

/**
 * aql_queue_wait_name() - Name what a queue waits for in one word, such as "signal".
 * @waits_for: An &enum drm_aql_queue_wait.
 */
const char *aql_queue_wait_name(uint32_t waits_for);

/**
 * aql_vm_state_name() - Name a file's state in one word, such as "page-fault".
 * @state: An &enum drm_aql_vm_state.
 */
const char *aql_vm_state_name(uint32_t state);

#endif /* LIBAQL_TEXT_H */
