/*
 * The process that counts in a slice. A fork can only leave its pid as its own namespace has it, so
 * it is known for sure by its mapping of the slice.
 */
#pragma once

#include "util/util.h"

#include <sys/types.h>

struct ps_owner {
	ino_t pool;
	uint64_t offset;     /* of the slice */
	uint32_t own_pid;    /* 0 if it did not know */
	uint64_t born_after; /* in seconds since the boot */
	pid_t pid;	     /* 0 until it is found */
	int watch;	     /* -1 until then; the caller's to close */
};

/* Whether PID is the owner. If so, this fills in the pid and the watch. */
bool ps_owner_is(struct ps_owner *owner, pid_t pid);

/* Tries every process that is not excused. Returns false if an owner could have been missed. */
typedef bool ps_excuse_fn(pid_t pid, const void *context);
bool ps_owners_find(struct ps_owner **owners, size_t count, ps_excuse_fn *excuse,
		    const void *context);

/* Whether an owner that has a pid has ended, or has run another program. */
bool ps_owner_has_gone(struct ps_owner *owner);

/* The last number on the line of /proc/PID/FILE that starts with LABEL, or 0. */
uint64_t ps_proc_number(pid_t pid, const char *file, const char *label);
