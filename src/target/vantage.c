#include "util/util.h"
#include "target/vantage.h"

#include <string.h>
#include <sys/stat.h>

#include "target/inside.h"
#include "target/procfs.h"
#include "util/spawn.h"

/* A target can mount a file system that never answers, or stop a process that has its ids. */
#define PATIENCE_MS 3000

static ino_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

/* One outside the root, as after a chroot without a chdir, is left out. */
static void take_directory(struct ps_vantage *vantage, int process)
{
	int fd = openat(process, "cwd", O_PATH | O_CLOEXEC);
	PS_AUTO_FREE char *path = ps_descriptor_path(fd);
	const char *name = path ? ps_path_below(path, vantage->root_name) : NULL;

	if (name)
		*PS_APPEND(vantage->directories, vantage->directory_count) =
			(struct ps_directory){fd, ps_strdup(*name ? name : "/")};
	else
		ps_closep(&fd);
}

/* All that is opened through PROCESS fails once it has gone, even if its id is used again. */
static bool capture(struct ps_vantage *vantage, int process, pid_t pid)
{
	struct stat root, own_users;

	if (!ps_rights_read(pid, &vantage->rights))
		return false;
	vantage->root = openat(process, "root", O_PATH | O_CLOEXEC);
	vantage->mounts = openat(process, "ns/mnt", O_RDONLY | O_CLOEXEC);
	vantage->root_name = ps_descriptor_path(vantage->root);
	if (vantage->mounts < 0 || !vantage->root_name || fstat(vantage->root, &root) < 0)
		return false;
	/* A kernel may be built without user namespaces. */
	if (stat("/proc/self/ns/user", &own_users) == 0) {
		vantage->users = openat(process, "ns/user", O_RDONLY | O_CLOEXEC);
		if (vantage->users < 0)
			return false;
		if (inode_of(vantage->users) == own_users.st_ino) {
			close(vantage->users);
			vantage->users = -1;
		}
	}
	vantage->place = ps_format("%ju %ju %ju %ju %s", (uintmax_t)inode_of(vantage->users),
				   (uintmax_t)inode_of(vantage->mounts), (uintmax_t)root.st_dev,
				   (uintmax_t)root.st_ino, vantage->root_name);
	take_directory(vantage, process);
	return true;
}

struct ps_vantage *ps_vantage_of(pid_t pid)
{
	PS_AUTO_CLOSE int process = ps_process_open(pid, "", O_PATH);
	struct ps_vantage *vantage = ps_alloc(1, sizeof(*vantage));

	vantage->root = vantage->mounts = vantage->users = -1;
	if (capture(vantage, process, pid))
		return vantage;
	ps_vantage_free(vantage);
	return NULL;
}

void ps_vantage_free(struct ps_vantage *vantage)
{
	if (!vantage)
		return;
	for (size_t i = 0; i < vantage->directory_count; i++) {
		close(vantage->directories[i].fd);
		free(vantage->directories[i].name);
	}
	ps_rights_free(&vantage->rights);
	ps_closep(&vantage->root);
	ps_closep(&vantage->mounts);
	ps_closep(&vantage->users);
	free(vantage->directories);
	free(vantage->place);
	free(vantage->root_name);
	free(vantage);
}

struct request {
	const struct ps_vantage *vantage;
	const char *path; /* absolute */
};

/* A process reaches what lies under its working directory even if it may not search those above. */
static int open_as_target(const void *context)
{
	const struct request *request = context;
	const struct ps_vantage *vantage = request->vantage;

	if (!ps_rights_assume(&vantage->rights, vantage->users))
		return -1;

	int resolved = ps_resolve_in_root(vantage->root, request->path);

	for (size_t i = 0; resolved < 0 && i < vantage->directory_count; i++) {
		const char *rest = ps_path_below(request->path, vantage->directories[i].name);

		if (rest)
			resolved = ps_resolve_beneath(vantage->directories[i].fd,
						      rest + strspn(rest, "/"));
	}
	return ps_open_resolved(resolved);
}

int ps_vantage_open(const struct ps_vantage *vantage, const char *path)
{
	if (*path != '/' && !vantage->directory_count)
		return -1;

	PS_AUTO_FREE char *absolute =
		*path == '/' ? ps_strdup(path)
			     : ps_format("%s/%s", vantage->directories[0].name, path);

	return ps_open_in_child(open_as_target, &(struct request){vantage, absolute}, PATIENCE_MS);
}
