/*
 * A thread of its own makes every request. When that thread ends the kernel lets its tracees go
 * where they are, whereas PTRACE_DETACH would first have to interrupt each.
 */
#include "util/util.h"

#include "follow/hold.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "util/filter.h"

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

struct ps_holder {
	pthread_t thread;
	sem_t asked, answered;
	pid_t tid; /* 0 ends the thread */
	long request, data, result;
};

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		continue;
}

static void *make_requests(void *context)
{
	struct ps_holder *holder = context;

	for (await(&holder->asked); holder->tid; await(&holder->asked)) {
		holder->result =
			syscall(SYS_ptrace, holder->request, holder->tid, 0L, holder->data);
		sem_post(&holder->answered);
	}
	return NULL;
}

static bool ask(struct ps_holder *holder, long request, pid_t tid, long data)
{
	holder->request = request;
	holder->tid = tid;
	holder->data = data;
	sem_post(&holder->asked);
	await(&holder->answered);
	return holder->result == 0;
}

struct ps_holder *ps_holder_open(pid_t pid)
{
	const long events = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			    PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
	struct ps_holder *holder = ps_alloc(1, sizeof(*holder));

	sem_init(&holder->asked, 0, 0);
	sem_init(&holder->answered, 0, 0);
	if (!ps_may_call(SYS_ptrace) ||
	    pthread_create(&holder->thread, NULL, make_requests, holder) != 0) {
		free(holder);
		return NULL;
	}
	if (ask(holder, PTRACE_SEIZE, pid, events))
		return holder;
	ps_holder_close(holder);
	return NULL;
}

void ps_holder_close(struct ps_holder *holder)
{
	if (!holder)
		return;
	holder->tid = 0;
	sem_post(&holder->asked);
	pthread_join(holder->thread, NULL);
	free(holder);
}

bool ps_holder_explain(struct ps_holder *holder, pid_t tid, int status, struct ps_halt *halt)
{
	int event = status >> 16, signal = WSTOPSIG(status);
	unsigned long message = 0;

	if (!holder || !ask(holder, PTRACE_GETEVENTMSG, tid, (long)&message))
		return false;
	*halt = (struct ps_halt){PS_HALT_PARENT, tid, (pid_t)message, signal};
	if (!event)
		halt->reason = signal == SYSTEM_CALL_STOP ? PS_HALT_SYSTEM_CALL : PS_HALT_SIGNAL;
	else if (event == PTRACE_EVENT_STOP)
		halt->reason = signal == SIGTRAP ? PS_HALT_NEW : PS_HALT_JOB_CONTROL;
	else if (event == PTRACE_EVENT_EXEC)
		halt->reason = PS_HALT_EXEC;
	return true;
}

void ps_holder_resume(struct ps_holder *holder, const struct ps_halt *halt, enum ps_resume how)
{
	static const long requests[] = {
		[PS_RESUME] = PTRACE_CONT,
		[PS_RESUME_STEPPING] = PTRACE_SYSCALL,
		[PS_RELEASE] = PTRACE_DETACH,
	};

	/* It must stay stopped until it gets SIGCONT. */
	if (halt->reason == PS_HALT_JOB_CONTROL)
		ask(holder, PTRACE_LISTEN, halt->tid, 0);
	else
		ask(holder, requests[how], halt->tid,
		    halt->reason == PS_HALT_SIGNAL ? halt->signal : 0);
}
