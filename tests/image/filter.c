/*
 * filter deny|allow 'NAME...' COMMAND...: run a command under a seccomp filter of either kind.
 *
 * "deny" is as in a container's engine: those system calls fail with EPERM. If unshare is among
 * them, clone cannot make a namespace either, and clone3, whose flags no filter can read, is
 * absent. "allow" is as in systemd: any other call kills the process.
 */
#include <errno.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int deny_namespaces(scmp_filter_ctx filter)
{
	static const scmp_datum_t flags[] = {CLONE_NEWNS,  CLONE_NEWCGROUP, CLONE_NEWUTS,
					     CLONE_NEWIPC, CLONE_NEWUSER,   CLONE_NEWPID,
					     CLONE_NEWNET};
	int error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);

	for (size_t i = 0; !error && i < sizeof(flags) / sizeof(*flags); i++)
		error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
					 SCMP_A0(SCMP_CMP_MASKED_EQ, flags[i], flags[i]));
	return error;
}

static int load(bool denies, char *names)
{
	scmp_filter_ctx filter = seccomp_init(denies ? SCMP_ACT_ALLOW : SCMP_ACT_KILL_PROCESS);
	int error = 0;

	for (char *name = strtok(names, " \n"); name && !error; name = strtok(NULL, " \n")) {
		int number = seccomp_syscall_resolve_name(name);

		/* A name that is unknown must not pass for one that is denied. */
		if (denies || number != __NR_SCMP_ERROR)
			error = seccomp_rule_add(
				filter, denies ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_ALLOW, number, 0);
		if (!error && denies && number == SCMP_SYS(unshare))
			error = deny_namespaces(filter);
	}
	return error ? error : seccomp_load(filter);
}

int main(int argc, char **argv)
{
	int error = argc < 4 ? -EINVAL : load(strcmp(argv[1], "deny") == 0, argv[2]);

	if (!error)
		execvp(argv[3], argv + 3);
	fprintf(stderr, "filter: %s\n", strerror(error ? -error : errno));
	return 125;
}
