/* Runs an interpreter on a script of ours, away from the user's settings and files. */
#pragma once

#include "target/interpreter.h"

struct ps_workload {
	char *executable;
	char *directory; /* private: the working directory, and TMPDIR */
	char *library_link;
	bool preload;
	const char *arguments[8]; /* ends with NULL; the first is set here */
};

/*
 * Prepares to run EXECUTABLE with the library that INTERPRETER holds, wherever the executable would
 * look for it, and checks that the loader then takes that file and no other.
 */
int ps_workload_open(struct ps_workload *workload, const char *executable,
		     const struct ps_interpreter *interpreter);
void ps_workload_close(struct ps_workload *workload);

/* A ps_child_fn. */
void ps_workload_exec(const void *workload);
