// SPDX-License-Identifier: MIT
/* The functions of libc through which ROCm reaches KFD. Other calls are passed on to libc. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../abi/ioctl.h"
#include "../abi/process.h"
#include "device.h"
#include "sysfs.h"

/* libc's own function. It is looked up on first use, which may precede any constructor. */
#define NEXT(name) ({								\
	static void *cached;							\
	void *next = __atomic_load_n(&cached, __ATOMIC_RELAXED);		\
										\
	if (!next) {								\
		next = dlsym(RTLD_NEXT, #name);					\
		__atomic_store_n(&cached, next, __ATOMIC_RELAXED);		\
	}									\
	(typeof(name) *)next;							\
})

/* ROCm is 64-bit only, where each of these pairs is one function. */
_Static_assert(sizeof(off_t) == sizeof(long long), "a 64-bit target");
#define ALSO_64(name) extern typeof(name##64) name##64 __attribute__((alias(#name)))

/* This thread's position in the directory of topology nodes. The stream only identifies it. */
static __thread struct {
	DIR *stream;
	unsigned int next;
	struct dirent entry;
} listing;

__attribute__((constructor)) static void configure_rocm(void)
{
	/* Otherwise all host allocations are user pointers, which count against RLIMIT_MEMLOCK. */
	setenv("HSA_USERPTR_FOR_PAGED_MEM", "0", 1);
	/* Laying out an image takes the card's tiling, which the driver does not report. */
	setenv("HSA_DISABLE_IMAGE", "1", 1);
}

static int with_errno(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

/* A null path must reach libc, which returns EFAULT. Without volatile the test is optimised out. */
static const char *or_empty(const char *volatile path)
{
	return path ?: "";
}

int open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list args;

	if (!strcmp(or_empty(path), "/dev/kfd"))
		return with_errno(device_open(flags));
	if (sysfs_has(or_empty(path)))
		return with_errno(sysfs_open(path));

	va_start(args, flags);
	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	return NEXT(open)(path, flags, mode);
}
ALSO_64(open);

FILE *fopen(const char *path, const char *mode)
{
	FILE *file;
	int fd;

	if (!sysfs_has(or_empty(path)))
		return NEXT(fopen)(path, mode);

	fd = with_errno(sysfs_open(path));
	if (fd < 0)
		return NULL;
	file = fdopen(fd, "r");
	if (!file)
		close(fd);
	return file;
}
ALSO_64(fopen);

DIR *opendir(const char *path)
{
	if (strcmp(path, TOPOLOGY_NODES) != 0)
		return NEXT(opendir)(path);
	if (with_errno(process_open_gpus()))
		return NULL;

	/* Any real directory will do, so that dirfd() and closedir() work. */
	listing.stream = NEXT(opendir)("/sys/bus/pci/drivers/aql");
	listing.next = 0;
	return listing.stream;
}

struct dirent *readdir(DIR *stream)
{
	if (stream != listing.stream)
		return NEXT(readdir)(stream);
	if (listing.next > process.gpu_count)
		return NULL;

	listing.entry.d_ino = listing.next + 1;
	listing.entry.d_type = DT_DIR;
	snprintf(listing.entry.d_name, sizeof(listing.entry.d_name), "%u", listing.next++);
	return &listing.entry;
}

struct dirent64 *readdir64(DIR *stream)
{
	return (struct dirent64 *)readdir(stream);
}

int closedir(DIR *stream)
{
	if (stream == listing.stream)
		listing.stream = NULL;
	return NEXT(closedir)(stream);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	if (device_owns_ioctl(fd, request))
		return with_errno(ioctl_dispatch(request, arg));
	return NEXT(ioctl)(fd, request, arg);
}

void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
	void *mapping;

	if (flags & MAP_ANONYMOUS || !device_owns(fd))
		return NEXT(mmap)(address, length, protection, flags, fd, offset);

	if (with_errno(device_redirect_mmap(&fd, &offset)))
		return MAP_FAILED;
	mapping = NEXT(mmap)(address, length, protection, flags, fd, offset);
	/* A child's copy of the mapping would keep the parent's file and queues alive. */
	if (mapping != MAP_FAILED)
		madvise(mapping, length, MADV_DONTFORK);
	return mapping;
}
ALSO_64(mmap);
