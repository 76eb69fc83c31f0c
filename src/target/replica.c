#include "target/replica.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "target/process.h"
#include "util/spawn.h"

#define TIME_LIMIT_SECONDS 120

static void take_owner(struct ps_replica *replica, int fd)
{
	struct stat status;

	if (replica->user == 0 && fstat(fd, &status) == 0) {
		replica->user = status.st_uid;
		replica->group = status.st_gid;
	}
}

static int enter_process(struct ps_replica *replica, pid_t pid)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d", (int)pid);
	PS_AUTO_CLOSE int process = open(path, O_PATH | O_CLOEXEC);

	take_owner(replica, process);
	replica->library_path = ps_process_variable(pid, "LD_LIBRARY_PATH");
	replica->root = openat(process, "root", O_PATH | O_CLOEXEC);
	return replica->root < 0 ? ps_fail("process %d ended before it could be traced", (int)pid)
				 : 0;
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
	const char *search = getenv("LD_LIBRARY_PATH");
	struct stat status;

	*replica = (struct ps_replica){
		.executable = open(executable, O_PATH | O_CLOEXEC), .library = -1, .root = -1};
	if (fstat(replica->executable, &status) < 0 ||
	    !is_named_after(replica->executable, interpreter->language->name))
		return ps_fail(
			"%s has no probes, and to calibrate it needs the %s executable, which "
			"%s is not: give that to --binary",
			interpreter->file->path, interpreter->language->name, executable);
	if (status.st_ino != interpreter->file->inode || status.st_dev != interpreter->file->device)
		replica->library = interpreter->file->fd;
	if (pid && enter_process(replica, pid) < 0)
		return -1;
	if (!pid) {
		replica->library_path = search ? ps_strdup(search) : NULL;
		take_owner(replica, interpreter->file->fd);
		take_owner(replica, replica->executable);
	}
	return 0;
}

void ps_replica_close(struct ps_replica *replica)
{
	ps_closep(&replica->executable);
	ps_closep(&replica->root);
	free(replica->library_path);
}

static bool give_up_privilege(const struct ps_replica *replica)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

	if (replica->root >= 0 && (fchdir(replica->root) < 0 || chroot(".") < 0))
		return false;
	if (replica->user &&
	    (setgroups(0, NULL) < 0 || setgid(replica->group) < 0 || setuid(replica->user) < 0))
		return false;
	return syscall(SYS_capset, &header, none) == 0 &&
	       prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

/* The library goes by its descriptor, since its path may by now lead to another file. */
void ps_replica_exec(const void *context)
{
	const struct ps_replica *replica = context;
	char *environment[3] = {0}, **next = environment;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		ps_silence(fd);
	if (replica->library >= 0)
		*next++ = ps_format("LD_PRELOAD=/proc/self/fd/%d", dup(replica->library));
	if (replica->library_path)
		*next = ps_format("LD_LIBRARY_PATH=%s", replica->library_path);
	alarm(TIME_LIMIT_SECONDS);
	if (setsid() > 0 && give_up_privilege(replica))
		fexecve(replica->executable, (char *const *)replica->arguments, environment);
	_exit(127);
}
