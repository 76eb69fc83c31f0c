#include "follow/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define MAX_SCRIPT_NESTING 4
#define STOPS_AT_A_TIME 64
#define SYSCALL_STOP (SIGTRAP | 0x80)

/* The program on a script's #! line, or the one that it has env look for. */
static char *script_runner(const char *path)
{
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[256], *rest;

	if (!file || !fgets(line, sizeof(line), file) || !ps_starts_with(line, "#!"))
		return NULL;

	const char *runner = strtok_r(line + 2, " \t\n", &rest);
	const char *word = runner ? strtok_r(NULL, " \t\n", &rest) : NULL;

	if (word && strcmp(ps_basename(runner), "env") == 0)
		runner = word;
	return runner ? ps_find_program(runner) : NULL;
}

char *ps_launch_executable(char *const *argv)
{
	char *path = ps_find_program(argv[0]);

	if (!path)
		ps_say("there is no command '%s': check its spelling and PATH, which sudo changes",
		       argv[0]);
	for (int level = 0; path && level < MAX_SCRIPT_NESTING; level++) {
		char *runner = script_runner(path);

		if (!runner)
			break;
		free(path);
		path = runner;
	}
	return path;
}

static void exec_command(const void *context)
{
	char *const *argv = context;

	execvp(argv[0], argv);
	ps_say("cannot run %s: %s", argv[0], strerror(errno));
	_exit(errno == ENOENT ? 127 : 126);
}

int ps_launch_start(struct ps_launch *launch, char *const *argv)
{
	launch->running = ps_child_start(&launch->child, exec_command, argv) == 0;
	return launch->running ? 0 : -1;
}

bool ps_launch_hold(const struct ps_launch *launch)
{
	long events = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		      PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;

	return ptrace(PTRACE_SEIZE, launch->child.pid, 0L, events) == 0;
}

static void resume(struct ps_family *family, pid_t pid, int status)
{
	int event = status >> 16;
	long signal = WSTOPSIG(status);
	unsigned long child;

	/* A new child's first stop is a PTRACE_EVENT_STOP, and the news of its fork is out by then.
	 */
	if (event == PTRACE_EVENT_STOP)
		ps_family_hold_new(family, pid);
	/* The parent may end before that stop is read. */
	if ((event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
	     event == PTRACE_EVENT_CLONE) &&
	    ptrace(PTRACE_GETEVENTMSG, pid, 0L, &child) == 0)
		ps_family_hold_new(family, (pid_t)child);
	if (event == PTRACE_EVENT_EXEC)
		ps_family_hold_exec(family, pid);
	/* Job control has stopped it, and it must stay so until it gets SIGCONT. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, pid, 0L, 0L);
	else
		ptrace(ps_family_steps(family, pid) ? PTRACE_SYSCALL : PTRACE_CONT, pid, 0L,
		       event || signal == SYSCALL_STOP ? 0L : signal);
}

void ps_launch_serve(struct ps_launch *launch, struct ps_family *family)
{
	for (int stops = 0; stops < STOPS_AT_A_TIME; stops++) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);

		if (pid <= 0)
			return;
		if (WIFSTOPPED(status)) {
			resume(family, pid, status);
		} else if (pid == launch->child.pid && launch->running) {
			launch->running = false;
			launch->status = ps_shell_status(status);
		}
	}
	/* Come back for the rest, after the other work has had its turn. */
	raise(SIGCHLD);
}
