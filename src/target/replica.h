/* Runs a confined copy of someone else's interpreter on a script of ours. */
#pragma once

#include "target/confined.h"
#include "target/interpreter.h"

struct ps_replica {
	struct ps_vantage *vantage;
	int executable, library; /* the latter may be -1 */
	char *library_path;	 /* the whole variable, or NULL */
};

/*
 * PID is the process whose vantage and LD_LIBRARY_PATH are to be taken. If it is 0, any process
 * that runs the executable serves; failing that, the owner of the files, or in place of root,
 * nobody.
 */
int ps_replica_open(struct ps_replica *replica, const char *executable,
		    const struct ps_interpreter *interpreter, pid_t pid);
void ps_replica_close(struct ps_replica *replica);

/* As ps_child_start(). */
int ps_replica_start(struct ps_child *child, const struct ps_replica *replica,
		     const char *const *arguments);
