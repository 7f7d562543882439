// SPDX-License-Identifier: MIT
/* The functions of libc that look at a path. Each passes its call on, with KFD's redirected. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "replace.h"
#include "path.h"

/* Binaries that were built for glibc 2.32 or older, such as Python's wheels, stat through these. */
int __xstat(int version, const char *path, struct stat *status);
int __lxstat(int version, const char *path, struct stat *status);
int __fxstatat(int version, int directory, const char *path, struct stat *status, int flags);

/* One of the @parameters is named "path". */
#define REDIRECT_AT(directory, type, name, parameters, arguments)	\
	type name parameters						\
	{								\
		char buffer[PATH_BYTES];				\
									\
		path = path_redirect(directory, path, buffer);		\
		return NEXT(name) arguments;				\
	}

#define REDIRECT(...) REDIRECT_AT(AT_FDCWD, __VA_ARGS__)

REDIRECT(int, stat, (const char *path, struct stat *status), (path, status))
REDIRECT(int, lstat, (const char *path, struct stat *status), (path, status))
REDIRECT_AT(directory, int, fstatat,
	    (int directory, const char *path, struct stat *status, int flags),
	    (directory, path, status, flags))
REDIRECT_AT(directory, int, statx,
	    (int directory, const char *path, int flags, unsigned int mask, struct statx *status),
	    (directory, path, flags, mask, status))
REDIRECT(int, __xstat, (int version, const char *path, struct stat *status),
	 (version, path, status))
REDIRECT(int, __lxstat, (int version, const char *path, struct stat *status),
	 (version, path, status))
REDIRECT_AT(directory, int, __fxstatat,
	    (int version, int directory, const char *path, struct stat *status, int flags),
	    (version, directory, path, status, flags))
ALIAS(stat64, stat);
ALIAS(lstat64, lstat);
ALIAS(fstatat64, fstatat);
ALIAS(__xstat64, __xstat);
ALIAS(__lxstat64, __lxstat);
ALIAS(__fxstatat64, __fxstatat);

REDIRECT(int, access, (const char *path, int mode), (path, mode))
REDIRECT(int, euidaccess, (const char *path, int mode), (path, mode))
REDIRECT_AT(directory, int, faccessat, (int directory, const char *path, int mode, int flags),
	    (directory, path, mode, flags))
ALIAS(eaccess, euidaccess);

REDIRECT(int, chdir, (const char *path), (path))
REDIRECT(DIR *, opendir, (const char *path), (path))
REDIRECT(int, scandir,
	 (const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
	  int (*compare)(const struct dirent **, const struct dirent **)),
	 (path, entries, filter, compare))
ALIAS(scandir64, scandir);

REDIRECT(ssize_t, readlink, (const char *path, char *target, size_t size), (path, target, size))
REDIRECT_AT(directory, ssize_t, readlinkat,
	    (int directory, const char *path, char *target, size_t size),
	    (directory, path, target, size))

/* "ls -l" asks for these. */
REDIRECT(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t size),
	 (path, name, value, size))
REDIRECT(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t size),
	 (path, name, value, size))
REDIRECT(ssize_t, listxattr, (const char *path, char *names, size_t size), (path, names, size))
REDIRECT(ssize_t, llistxattr, (const char *path, char *names, size_t size), (path, names, size))
