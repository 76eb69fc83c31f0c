#include "util/util.h"
#include "target/inside.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const char *ps_path_below(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
	bool below =
		strncmp(path, directory, length) == 0 && (path[length] == '/' || !path[length]);

	return below ? path + length : NULL;
}

#ifdef __linux__
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

/* The kernel gives up on a path with ".." in it if any file is renamed meanwhile. */
#define ATTEMPTS 16

static int resolve(int start, const char *path, uint64_t scope)
{
	struct open_how how = {.flags = O_PATH | O_CLOEXEC,
			       .resolve = scope | RESOLVE_NO_MAGICLINKS};
	long fd;

	for (int attempt = 1;; attempt++) {
		fd = syscall(SYS_openat2, start, path, &how, sizeof(how));
		if (fd >= 0 || errno != EAGAIN || attempt == ATTEMPTS)
			return (int)fd;
	}
}

int ps_resolve_in_root(int root, const char *path)
{
	return resolve(root, path, RESOLVE_IN_ROOT);
}

int ps_resolve_beneath(int directory, const char *path)
{
	return resolve(directory, path, RESOLVE_BENEATH);
}

/* The kernel's own files pass for regular ones, but may block, or describe whoever reads them. */
static bool is_real_file(int fd)
{
	struct stat status;
	struct statfs system;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && fstatfs(fd, &system) == 0 &&
	       system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC &&
	       system.f_type != DEBUGFS_MAGIC && system.f_type != TRACEFS_MAGIC;
}

/* O_NONBLOCK, since a lease on the file would hold the call up. */
int ps_open_resolved(int resolved)
{
	PS_AUTO_CLOSE int fd = resolved;
	char link[32];

	if (fd < 0)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (is_real_file(fd))
		return open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	errno = EINVAL;
	return -1;
}
#else
int ps_resolve_in_root(int root, const char *path)
{
	(void)root, (void)path;
	return -1;
}

int ps_resolve_beneath(int directory, const char *path)
{
	return ps_resolve_in_root(directory, path);
}

int ps_open_resolved(int resolved)
{
	return resolved;
}
#endif
