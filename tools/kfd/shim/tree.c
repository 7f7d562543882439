// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../abi/gpu.h"
#include "tree.h"

#define SHARED_MEMORY	"/dev/shm"

/* An entry is a null byte, its kind, its path, another null byte and its text. */
void tree_add(FILE *tree, enum tree_kind kind, const char *path_format, ...)
{
	va_list args;

	fputc('\0', tree);
	fputc(kind, tree);
	va_start(args, path_format);
	vfprintf(tree, path_format, args);
	va_end(args);
	fputc('\0', tree);
}

static uint64_t hash_fnv1a(const char *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
	return hash;
}

/* Another process may be creating the same tree. */
static int unless_it_exists(int result)
{
	return result && errno != EEXIST ? -errno : 0;
}

static int create_parents(int home, char *path)
{
	int err = 0;

	for (char *slash = strchr(path, '/'); slash && !err; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		err = unless_it_exists(mkdirat(home, path, 0755));
		*slash = '/';
	}
	return err;
}

/* The file gets its name only once it is complete. */
static int create_file(int home, const char *path, const char *text)
{
	int fd = openat(home, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0444), err;
	char unnamed[32];

	if (fd < 0)
		return -errno;
	snprintf(unnamed, sizeof(unnamed), "/proc/self/fd/%d", fd);
	if (dprintf(fd, "%s", text) < 0)
		err = -errno;
	else
		err = unless_it_exists(linkat(AT_FDCWD, unnamed, home, path, AT_SYMLINK_FOLLOW));
	close(fd);
	return err;
}

static int create_entry(int home, enum tree_kind kind, char *path, const char *text)
{
	int err;

	if (!faccessat(home, path, F_OK, AT_EACCESS))
		return 0;
	err = create_parents(home, path);
	if (err)
		return err;
	if (kind == TREE_DIRECTORY)
		return unless_it_exists(mkdirat(home, path, 0755));
	if (kind == TREE_LINK)
		return unless_it_exists(symlinkat(text, home, path));
	return create_file(home, path, text);
}

static int create_entries(int home, const char *name, const char *description, size_t size)
{
	int err = 0;

	for (const char *entry = description; entry < description + size && !err;) {
		const char *path = entry + 2, *text = path + strlen(path) + 1;
		char in_home[NAME_MAX];

		snprintf(in_home, sizeof(in_home), "%s%s", name, path);
		err = create_entry(home, (enum tree_kind)entry[1], in_home, text);
		entry = text + strlen(text);
	}
	return err;
}

/* Opens the user's directory. Anyone could have made it, so it must prove to be private. */
static int open_home(const char *path)
{
	int err = unless_it_exists(mkdir(path, 0700)), home;
	struct stat status;

	if (err)
		return err;
	home = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (home < 0)
		return -errno;
	if (fstat(home, &status) || status.st_uid != geteuid() || status.st_mode & 077) {
		close(home);
		return -EPERM;
	}
	return home;
}

static int store_in(const char *parent, const char *description, size_t size, char **root)
{
	char home_path[PATH_MAX], name[20];
	int home, err;

	snprintf(home_path, sizeof(home_path), "%s/aql-%u", parent, geteuid());
	snprintf(name, sizeof(name), "%016" PRIx64, hash_fnv1a(description, size));
	home = open_home(home_path);
	if (home < 0)
		return home;
	err = create_entries(home, name, description, size);
	close(home);
	if (!err && asprintf(root, "%s/%s", home_path, name) < 0)
		return -ENOMEM;
	return err;
}

char *tree_store(const char *description, size_t size)
{
	const char *temporary = getenv("TMPDIR");
	char *root = NULL;
	int first, second;

	if (!temporary || *temporary != '/')
		temporary = P_tmpdir;
	first = store_in(SHARED_MEMORY, description, size, &root);
	second = first ? store_in(temporary, description, size, &root) : 0;
	if (!second)
		return root;
	gpu_report(NULL,
		   "cannot keep KFD's files in a private directory aql-%u of %s (%s) or %s (%s); set TMPDIR",
		   geteuid(), SHARED_MEMORY, strerrordesc_np(-first), temporary,
		   strerrordesc_np(-second));
	return NULL;
}
