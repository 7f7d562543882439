// SPDX-License-Identifier: MIT
/* Moves files into GPU memory and back, without harming them if a run fails. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/xattr.h>

#include "argument.h"

/* The limit on an input whose length is unknown, such as a pipe; /dev/zero would never end. */
#define MAX_STREAM_BYTES (1ULL << 30)

_Noreturn static void refuse(const struct buffer *buffer, const char *action)
{
	die(EXIT_UNREADABLE, "cannot %s %s: %s", action, buffer->path, strerror(errno));
}

static bool write_all(int fd, const char *bytes, uint64_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0)
			return false;
		bytes += written;
		size -= (uint64_t)written;
	}
	return true;
}

static void spool_stream(struct buffer *buffer)
{
	int spool = memfd_create("aqlctl", MFD_CLOEXEC);
	char chunk[65536];
	ssize_t got;

	if (spool < 0)
		refuse(buffer, "read");
	while ((got = read(buffer->source, chunk, sizeof(chunk)))) {
		if (got < 0 || !write_all(spool, chunk, (uint64_t)got))
			refuse(buffer, "read");
		buffer->size += (uint64_t)got;
		if (buffer->size > MAX_STREAM_BYTES)
			die(EXIT_UNREADABLE, "%s: only a regular file may exceed %llu bytes",
			    buffer->path, MAX_STREAM_BYTES);
	}
	close(buffer->source);
	buffer->source = spool;
}

static void prepare_input(struct buffer *buffer)
{
	struct stat status;

	buffer->source = open(buffer->path, O_RDONLY | O_CLOEXEC);
	if (buffer->source < 0 || fstat(buffer->source, &status))
		refuse(buffer, "read");
	if (S_ISREG(status.st_mode) && status.st_size)
		buffer->size = (uint64_t)status.st_size;
	else
		spool_stream(buffer);
}

static bool is_standard_output(const char *path)
{
	struct stat file, output;

	return !stat(path, &file) && !fstat(STDOUT_FILENO, &output) &&
	       file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

/* Returns the absolute name of the file that open() would write. Follows dangling links too. */
static char *find_target(const struct buffer *buffer)
{
	char *path = allocated(strdup(buffer->path));
	char directory[PATH_MAX], link[PATH_MAX];

	for (;;) {
		char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *target;
		ssize_t length;

		if (slash)
			*slash = '\0';
		if (!realpath(!slash ? "." : *path ? path : "/", directory) ||
		    asprintf(&target, "%s/%s", directory, name) < 0)
			refuse(buffer, "write");
		free(path);

		length = readlink(target, link, sizeof(link) - 1);
		if (length < 0) {
			if (access(directory, W_OK))
				refuse(buffer, "write in the directory of");
			return target;
		}
		free(target);
		link[length] = '\0';
		if (asprintf(&path, "%s/%s", *link == '/' ? "" : directory, link) < 0)
			refuse(buffer, "write");
	}
}

static void prepare_output(struct buffer *buffer)
{
	struct stat status;

	/* stat() refuses a loop of links, which find_target() would follow for ever. */
	if (stat(buffer->path, &status)) {
		if (errno != ENOENT)
			refuse(buffer, "write");
	} else if (S_ISDIR(status.st_mode)) {
		errno = EISDIR;
		refuse(buffer, "write");
	} else if (is_standard_output(buffer->path)) {
		return;
	} else if (access(buffer->path, W_OK)) {
		refuse(buffer, "write");
	} else if (!S_ISREG(status.st_mode)) {
		return;
	}
	buffer->target = find_target(buffer);
}

void buffer_prepare(struct buffer *buffer)
{
	if (buffer->is_input)
		prepare_input(buffer);
	if (buffer->is_output)
		prepare_output(buffer);
}

void buffer_load(struct buffer *buffer, struct aql_device *device, unsigned int memory_flags)
{
	uint64_t done = 0;

	if (aql_alloc(device, buffer->size ? buffer->size : 1, memory_flags,
		      (void *)&buffer->memory))
		die(EXIT_FAILURE, "%s: %s", buffer->path, aql_error());
	if (!buffer->is_input)
		return;

	while (done < buffer->size) {
		ssize_t got = pread(buffer->source, (char *)buffer->memory + done,
				    buffer->size - done, (off_t)done);

		if (got < 0)
			refuse(buffer, "read");
		if (!got)
			die(EXIT_UNREADABLE, "%s ends after %" PRIu64 " of its %" PRIu64 " bytes",
			    buffer->path, done, buffer->size);
		done += (uint64_t)got;
	}
	close(buffer->source);
}

/* Gives @fd the access control list of @path, or none if @path has none. */
static bool copy_acl(const char *path, int fd)
{
	static char acl[XATTR_SIZE_MAX];
	ssize_t size = getxattr(path, XATTR_NAME_POSIX_ACL_ACCESS, acl, sizeof(acl));

	if (size >= 0)
		return !fsetxattr(fd, XATTR_NAME_POSIX_ACL_ACCESS, acl, (size_t)size, 0);
	/* The new file may have inherited one from its directory. */
	if (errno == ENODATA)
		return !fremovexattr(fd, XATTR_NAME_POSIX_ACL_ACCESS) || errno == ENODATA;
	return errno == ENOTSUP;
}

/* Gives @fd the owner and rights of the file at @path, as far as that lets nobody new in. */
static void copy_access(const char *path, const struct stat *old, int fd)
{
	bool same_group = !fchown(fd, old->st_uid, old->st_gid) || !fchown(fd, -1, old->st_gid);
	mode_t mode = old->st_mode & ACCESSPERMS;

	/* In a file with an ACL, the group bits are the mask of all its entries. */
	if (!same_group || !copy_acl(path, fd))
		mode &= ~S_IRWXG;
	/* This fails only on a file system that has no modes. */
	(void)fchmod(fd, mode);
}

/*
 * Creates the temporary file beside the target. mkstemp() is not used, because a new output
 * must get its rights from the umask or the directory's default ACL.
 */
static int create_staged(struct buffer *buffer)
{
	int directory = (int)(strrchr(buffer->target, '/') - buffer->target);
	struct stat old;
	bool replaces = !stat(buffer->target, &old);
	uint64_t unique;
	char *name;
	int fd;

	if (getrandom(&unique, sizeof(unique), 0) < 0 ||
	    asprintf(&name, "%.*s/.aqlctl-%016" PRIx64, directory, buffer->target, unique) < 0)
		return -1;
	/* Before the file exists, so that a signal handler never misses it. */
	buffer->staged = name;
	fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE);
	if (fd >= 0 && replaces)
		copy_access(buffer->target, &old, fd);
	return fd;
}

static bool report_write(const struct buffer *buffer, bool written)
{
	if (!written)
		note("cannot write %s: %s", buffer->path, strerror(errno));
	return written;
}

bool buffer_stage(struct buffer *buffer)
{
	bool written;
	int fd;

	if (buffer->target)
		fd = create_staged(buffer);
	else if (is_standard_output(buffer->path))
		fd = dup(STDOUT_FILENO);
	else
		fd = open(buffer->path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return report_write(buffer, false);

	written = report_write(buffer, write_all(fd, buffer->memory, buffer->size) &&
					       (!buffer->target || !fsync(fd)));
	close(fd);
	return written;
}

bool buffer_commit(struct buffer *buffer)
{
	if (!buffer->staged)
		return true;
	if (rename(buffer->staged, buffer->target))
		return report_write(buffer, false);
	free(buffer->staged);
	buffer->staged = NULL;
	return true;
}

void buffer_discard(const struct buffer *buffer)
{
	if (buffer->staged)
		unlink(buffer->staged);
}

void buffer_free(struct buffer *buffer)
{
	buffer_discard(buffer);
	free(buffer->staged);
	free(buffer->target);
	free(buffer->path);
}
