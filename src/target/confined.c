#include "util/util.h"
#include "target/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "target/harmless.h"

#define LENT_FD 3
#define MAX_ADDRESS_SPACE (8ULL << 30)
#define FRESH (CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)

struct plan {
	const struct ps_vantage *vantage;
	const struct ps_program *program;
	bool isolates;	   /* with namespaces of its own */
	bool enters_first; /* the target's user namespace, for the capabilities to make those */
	int gate;
};

static _Noreturn void refuse(const char *step)
{
	ps_say("cannot confine a program to what the target may do (%s: %s), so it is not run: "
	       "that needs Linux 5.12 or later, and CAP_SYS_ADMIN unless the target is your own",
	       step, strerror(errno));
	_exit(127);
}

/* Only a control group keeps a container from the devices for which it makes itself nodes. */
static void enter_copy_of_root(const struct plan *plan)
{
	struct mount_attr attributes = {
		.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOSUID,
		.propagation = MS_PRIVATE,
	};

	if ((plan->enters_first && setns(plan->vantage->users, CLONE_NEWUSER) < 0) ||
	    setns(plan->vantage->mounts, CLONE_NEWNS) < 0 || fchdir(plan->vantage->root) < 0 ||
	    unshare(FRESH) < 0 ||
	    syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		refuse("namespaces");

	PS_AUTO_CLOSE int tree =
		(int)syscall(SYS_open_tree, AT_FDCWD, ".", OPEN_TREE_CLONE | AT_RECURSIVE);

	if (tree < 0 ||
	    syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
		    sizeof(attributes)) < 0 ||
	    syscall(SYS_move_mount, tree, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) < 0 ||
	    fchdir(tree) < 0 || chroot(".") < 0)
		refuse("mounts");
}

/* Ends with FDS as 0 to 3, and all others closed at the exec. They must be above those. */
static bool hand_over(const int *fds)
{
	for (int fd = 0; fd <= LENT_FD; fd++)
		if (dup2(fds[fd], fd) < 0)
			return false;
	return close_range(LENT_FD + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
}

static int above_lent(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, LENT_FD + 1);
}

static _Noreturn void run(const struct plan *plan, const int *fds)
{
	const struct ps_program *program = plan->program;
	int executable = above_lent(program->executable);
	struct ps_rights rights = plan->vantage->rights;
	char go;

	rights.effective = 0;
	if (plan->isolates &&
	    syscall(SYS_mount, "proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV,
		    "subset=pid") < 0 &&
	    errno != ENOENT)
		refuse("/proc");
	/* Its ids are ours then, under whatever numbers that namespace gives them. */
	if (plan->enters_first)
		rights = ps_rights_of_user(geteuid(), getegid());
	if (setsid() < 0 ||
	    !ps_rights_assume(&rights, plan->enters_first ? -1 : plan->vantage->users))
		refuse("ids");
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	setrlimit(RLIMIT_AS, &(struct rlimit){MAX_ADDRESS_SPACE, MAX_ADDRESS_SPACE});
	prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	if (!ps_allow_only_harmless_calls())
		refuse("seccomp");
	if (read(plan->gate, &go, 1) == 1 && hand_over(fds))
		fexecve(executable, (char *const *)program->arguments,
			(char *const *)program->environment);
	_exit(127);
}

/*
 * A new pid namespace holds only the children of the process that makes it. So a helper does that,
 * starts the program as its own sibling, and tells us the id.
 */
static _Noreturn void help(const struct plan *plan)
{
	const struct ps_program *program = plan->program;
	PS_AUTO_FREE char *lent = ps_format("/proc/self/fd/%d", program->lent);
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	const int fds[] = {
		above_lent(program->input < 0 ? null : program->input),
		above_lent(program->output < 0 ? null : program->output),
		above_lent(null),
		above_lent(program->lent < 0 ? null : open(lent, O_PATH | O_CLOEXEC)),
	};

	if (plan->isolates)
		enter_copy_of_root(plan);

	pid_t pid = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);

	if (pid < 0)
		refuse("clone");
	if (pid == 0)
		run(plan, fds);
	_exit(write(plan->gate, &pid, sizeof(pid)) < 0);
}

int ps_confined_start(struct ps_child *child, const struct ps_vantage *vantage,
		      const struct ps_program *program)
{
	PS_AUTO_VANTAGE struct ps_vantage *own = ps_vantage_of(0);
	bool is_privileged = own && own->rights.effective & PS_CAP_SYS_ADMIN;
	int gate[2];

	if (!own || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) < 0)
		return ps_fail("cannot start a process: %s", strerror(errno));

	/* An ordinary user can make no namespace, and needs none beside an equal. */
	const struct plan plan = {
		.vantage = vantage,
		.program = program,
		.isolates = is_privileged || strcmp(own->place, vantage->place) != 0,
		.enters_first = !is_privileged && vantage->users >= 0 &&
				vantage->rights.users[PS_ID_FILES] == geteuid(),
		.gate = gate[0],
	};
	struct ps_child helper = {.pid = fork()};

	if (helper.pid == 0) {
		close(gate[1]);
		help(&plan);
	}
	if (helper.pid < 0)
		ps_say("cannot start a process: %s", strerror(errno));
	close(gate[0]);
	child->gate = gate[1];

	bool started = read(child->gate, &child->pid, sizeof(child->pid)) == sizeof(child->pid);

	if (helper.pid > 0)
		ps_child_wait(&helper);
	if (!started)
		close(child->gate);
	return started ? 0 : -1;
}
