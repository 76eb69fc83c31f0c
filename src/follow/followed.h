/* One process that is followed. */
#pragma once

#include <sys/types.h>

#include "util/util.h"

struct ps_followed {
	pid_t pid;
	int pidfd; /* -1 if it had gone when it was found, or the kernel gave none */
	uint64_t since_ns;
	bool held;     /* with ptrace, so that it waits at each fork and exec */
	bool stepping; /* and at its next system call */
	bool leader_gone, just_execed, ended;
	uint64_t stack;	       /* where its program's stack starts, as a poll last found it */
	uint64_t first_faults; /* when counting started, if polling is all that follows it */

	/* These are for whoever is told of it. */
	void *owner;
	bool is_known;	    /* its program is, until the next exec */
	bool accounted_for; /* the owner learns of what it starts, or has given it up */
};

/* The epoll set gives the new process when that has ended. */
struct ps_followed *ps_followed_new(pid_t pid, int epoll);
void ps_followed_free(struct ps_followed *process);

/* The signal that killed a process that has ended; or 0 if none did, or that cannot be known. */
int ps_followed_fatal_signal(const struct ps_followed *process);

/* Its page faults and those of its reaped children. No program starts without adding to these. */
uint64_t ps_followed_faults(const struct ps_followed *process);

/* Whether an exec has moved its stack since the last call. */
bool ps_followed_has_moved(struct ps_followed *process);
