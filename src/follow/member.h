/* One followed process, and the interpreters that are armed in it. */
#pragma once

#include "session/catalog.h"

struct ps_arm {
	struct ps_known *known;
	bool metered; /* and not probed */
	struct ps_links links;
	uint64_t armed_ns;
	uint64_t since_ns; /* when it could first run */
	uint64_t next_look_ns;
	bool mapped;
	bool failed;
	bool reported; /* as a gap or as untraced */
};

struct ps_member {
	pid_t pid;
	int pidfd; /* -1 if it had gone when it was found */
	uint64_t since_ns;
	bool leader_gone, just_execed, ended;
	unsigned stepping; /* system calls at which it may yet be held, for its meter to be rung */
	size_t stepped_arm;
	bool rung, joined;
	unsigned loads, starts; /* interpreters with a meter; and those counted from their start */
	struct ps_arm *arms;
	size_t arm_count;
	struct ps_member *next;
};

/* The epoll set becomes readable when the process ends. */
struct ps_member *ps_member_new(pid_t pid, int epoll);
void ps_member_free(struct ps_member *member);
bool ps_member_has_ended(const struct ps_member *member);

/* Arms the interpreter's probes, unless that has been done or it has a meter. It need not be mapped
 * yet. */
struct ps_arm *ps_member_arm(struct ps_member *member, struct ps_known *known,
			     struct ps_catalog *catalog);

/* The arm's meter is not to be had, or there is none. */
void ps_member_probe(struct ps_member *member, struct ps_arm *arm, struct ps_catalog *catalog);
void ps_member_exec(struct ps_member *member);
