/*
 * Runs someone else's interpreter on a script of ours. The tracer is root, and the interpreter may
 * be anybody's, so it runs as the process or the files that it came from, with no capabilities.
 */
#pragma once

#include "target/interpreter.h"

struct ps_replica {
	int executable, library, root; /* the last two may be -1 */
	uid_t user;
	gid_t group;
	char *library_path; /* or NULL */
	const char *const *arguments;
};

/* PID is a process whose root directory, user and LD_LIBRARY_PATH are to be taken, or 0. */
int ps_replica_open(struct ps_replica *replica, const char *executable,
		    const struct ps_interpreter *interpreter, pid_t pid);
void ps_replica_close(struct ps_replica *replica);

/* A ps_child_fn. */
void ps_replica_exec(const void *replica);
