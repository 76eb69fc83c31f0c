#include "target/replica.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "target/procfs.h"

static pid_t find_process(const struct stat *executable)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_list_pids("/proc", &pids);

	for (size_t i = 0; i < count; i++) {
		PS_AUTO_CLOSE int fd = ps_process_open(pids[i], "exe", O_PATH);
		struct stat status;

		if (fstat(fd, &status) == 0 && status.st_dev == executable->st_dev &&
		    status.st_ino == executable->st_ino)
			return pids[i];
	}
	return 0;
}

/* Root's files may be a container's, whose root is not ours. */
static struct ps_rights rights_of_owner(int library, const struct stat *executable)
{
	struct stat owner;

	if (fstat(library, &owner) < 0 || !owner.st_uid)
		owner = *executable;
	return ps_rights_of_user(owner.st_uid ? owner.st_uid : PS_NOBODY, PS_NOBODY);
}

/* Any other program that embeds Ruby would do its own work if it were started. */
static bool is_named_after(int executable, const char *language)
{
	PS_AUTO_FREE char *path = ps_descriptor_path(executable);

	return path && ps_starts_with(ps_basename(path), language);
}

int ps_replica_open(struct ps_replica *replica, const char *executable,
		    const struct ps_interpreter *interpreter, pid_t pid)
{
	struct stat status;

	*replica = (struct ps_replica){.executable = open(executable, O_PATH | O_CLOEXEC),
				       .library = -1};
	if (fstat(replica->executable, &status) < 0 ||
	    !is_named_after(replica->executable, interpreter->language->name))
		return ps_fail(
			"%s has no probes, and to calibrate it needs the %s executable, which "
			"%s is not: give that to --binary",
			interpreter->file->path, interpreter->language->name, executable);
	if (status.st_ino != interpreter->file->inode || status.st_dev != interpreter->file->device)
		replica->library = interpreter->file->fd;
	if (!pid)
		pid = find_process(&status);
	replica->vantage = ps_vantage_of(pid);
	if (!replica->vantage)
		return ps_fail("process %d ended before it could be traced", (int)pid);
	if (!pid) {
		ps_rights_free(&replica->vantage->rights);
		replica->vantage->rights = rights_of_owner(interpreter->file->fd, &status);
	}

	PS_AUTO_FREE char *search = ps_process_variable(pid, "LD_LIBRARY_PATH");

	replica->library_path = search ? ps_format("LD_LIBRARY_PATH=%s", search) : NULL;
	return 0;
}

void ps_replica_close(struct ps_replica *replica)
{
	ps_vantage_free(replica->vantage);
	ps_closep(&replica->executable);
	free(replica->library_path);
}

/* The library goes by its descriptor, since its path may by now lead to another file. */
int ps_replica_start(struct ps_child *child, const struct ps_replica *replica,
		     const char *const *arguments)
{
	const char *const environment[] = {"LD_PRELOAD=" PS_LENT_PATH, replica->library_path, NULL};
	const struct ps_program program = {
		.executable = replica->executable,
		.input = -1,
		.output = -1,
		.lent = replica->library,
		.arguments = arguments,
		.environment = environment + (replica->library < 0),
	};

	return ps_confined_start(child, replica->vantage, &program);
}
