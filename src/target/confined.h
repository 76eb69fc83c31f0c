/*
 * Runs a program that a target supplied, or that reads a target's files, with less reach than the
 * target has. It gets the target's root and ids and no capabilities. It can read files, compute,
 * and write to its standard output; it sees no network, device or other process.
 */
#pragma once

#include "target/vantage.h"
#include "util/spawn.h"

/* Where the program finds the file that it is lent. */
#define PS_LENT_PATH "/proc/self/fd/3"

struct ps_program {
	int executable;
	int input, output; /* or -1 for none */
	int lent;	   /* a file that it may open if its ids allow, wherever that lies; or -1 */
	const char *const *arguments, *const *environment;
};

/* As ps_child_start(). Refuses if the program cannot be confined. */
int ps_confined_start(struct ps_child *child, const struct ps_vantage *vantage,
		      const struct ps_program *program);
