/* One followed process, and the interpreters that are armed in it. */
#pragma once

#include "follow/catalog.h"

struct ps_arm {
	const struct ps_known *known;
	struct ps_links links;
	uint64_t armed_ns;
	bool mapped;
	bool failed;
	bool reported; /* as a gap or as untraced */
};

struct ps_member {
	pid_t pid;
	int pidfd; /* -1 if it had gone when it was found */
	uint64_t since_ns;
	bool leader_gone, just_execed, ended;
	struct ps_arm *arms;
	size_t arm_count;
	struct ps_member *next;
};

/* The epoll set becomes readable when the process ends. */
struct ps_member *ps_member_new(pid_t pid, int epoll);
void ps_member_free(struct ps_member *member);
bool ps_member_has_ended(const struct ps_member *member);

/* Arms the interpreter, unless that has been done. It need not be mapped yet. */
struct ps_arm *ps_member_arm(struct ps_member *member, const struct ps_known *known);
void ps_member_exec(struct ps_member *member);
