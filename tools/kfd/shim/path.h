/* SPDX-License-Identifier: MIT */
/* Recognises KFD's paths. As for openat(), a relative @path starts at @directory. */
#ifndef KFD_PATH_H
#define KFD_PATH_H

#include <stdbool.h>

/* Enough for any of KFD's paths, and little enough for a signal handler's stack. */
#define PATH_BYTES	512

/* Whether @path is /dev/kfd. */
bool path_is_device(int directory, const char *path);
/*
 * Returns the real file that stands for @path, which may be stored in @buffer, or else @path
 * itself. For /dev/kfd that is a render node, which has the right type and permissions.
 */
const char *path_redirect(int directory, const char *path, char buffer[PATH_BYTES]);

#endif
