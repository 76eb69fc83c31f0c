#include "util/util.h"

#include "session/witness.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "target/process.h"

#define STACK_SIZE 262144
#define PATIENCE_MS 2000

struct errand {
	const sigset_t *signals;
	int socket;
};

static int bear_witness(void *context)
{
	const struct errand *errand = context;
	PS_AUTO_FREE pid_t *open_fds = NULL;
	sigset_t had;
	char question;

	/* `pkill probesmith` must not look like a signal to the group. */
	prctl(PR_SET_NAME, "signal witness");
	for (size_t i = ps_list_pids("/proc/self/fd", &open_fds); i--;)
		if (open_fds[i] != errand->socket)
			close(open_fds[i]);
	close(STDIN_FILENO);
	while (read(errand->socket, &question, 1) == 1) {
		sigemptyset(&had);
		for (int got;
		     (got = sigtimedwait(errand->signals, NULL, &(struct timespec){0})) > 0;)
			sigaddset(&had, got);
		send(errand->socket, &had, sizeof(had), MSG_NOSIGNAL);
	}
	_exit(0);
}

/* It has no exit signal, so that it is not among the children that a trace waits for. */
struct ps_witness ps_witness_start(const sigset_t *signals)
{
	PS_AUTO_FREE char *stack = ps_alloc(STACK_SIZE, 1);
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return (struct ps_witness){0};

	pid_t pid = clone(bear_witness, stack + STACK_SIZE, 0, &(struct errand){signals, ends[1]});

	close(ends[1]);
	if (pid < 0)
		close(ends[0]);
	return (struct ps_witness){pid < 0 ? 0 : pid, ends[0]};
}

void ps_witness_stop(struct ps_witness *witness)
{
	if (!witness->pid)
		return;
	close(witness->socket);
	/* It may be stopped, or have been killed and reaped. */
	if (waitpid(witness->pid, NULL, WNOHANG | __WALL) == 0 && kill(witness->pid, SIGKILL) == 0)
		waitpid(witness->pid, NULL, __WALL);
	witness->pid = 0;
}

sigset_t ps_witness_ask(const struct ps_witness *witness)
{
	sigset_t had;

	sigemptyset(&had);
	if (witness->pid && send(witness->socket, "?", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1 &&
	    poll(&(struct pollfd){.fd = witness->socket, .events = POLLIN}, 1, PATIENCE_MS) == 1)
		while (recv(witness->socket, &had, sizeof(had), MSG_DONTWAIT) > 0)
			continue;
	return had;
}
