/*
 * Holds a command and its descendants with ptrace, so that each waits after a fork or an exec. That
 * shows: a signal that is ignored interrupts system calls, and a setuid program gains nothing. So
 * a process is let go as soon as it can be.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct ps_holder;

/* Fails, silently, where ptrace is forbidden or taken. */
struct ps_holder *ps_holder_open(pid_t pid);

/* Lets all go, and disturbs none. The kernel does the same if this process dies. */
void ps_holder_close(struct ps_holder *holder);

/* Why a thread waits. */
struct ps_halt {
	enum {
		PS_HALT_NEW, /* it has just been made, or has been sent on by job control */
		PS_HALT_PARENT,
		PS_HALT_EXEC,
		PS_HALT_SYSTEM_CALL,
		PS_HALT_SIGNAL,
		PS_HALT_JOB_CONTROL,
	} reason;
	pid_t tid;
	pid_t child; /* for PS_HALT_PARENT */
	int signal;
};

enum ps_resume {
	PS_RESUME,
	PS_RESUME_STEPPING, /* until its next system call */
	PS_RELEASE,
};

/* STATUS is a stop that waitpid() gave. Fails if the thread is not held, or HOLDER is NULL. */
bool ps_holder_explain(struct ps_holder *holder, pid_t tid, int status, struct ps_halt *halt);
void ps_holder_resume(struct ps_holder *holder, const struct ps_halt *halt, enum ps_resume how);
