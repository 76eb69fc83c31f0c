/* Who a process is to the kernel, and how a child of ours becomes no more than that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define PS_NOBODY 65534

/* The ids that a process has, in the order of /proc/PID/status. */
enum {
	PS_ID_REAL,
	PS_ID_EFFECTIVE,
	PS_ID_SAVED,
	PS_ID_FILES,
	PS_IDS
};

/* Bits of a set of capabilities. */
enum {
	PS_CAP_DAC_OVERRIDE = 1 << 1,
	PS_CAP_SETUID = 1 << 7,
	PS_CAP_SYS_PTRACE = 1 << 19,
	PS_CAP_SYS_ADMIN = 1 << 21
};

/* Ids are as our own user namespace has them, and capabilities hold in the process's. */
struct ps_rights {
	uid_t users[PS_IDS];
	gid_t main_groups[PS_IDS];
	gid_t *groups;
	size_t group_count;
	uint64_t effective, permitted, bounding;
};

/* PID 0 is this process. A zombie still has its rights. Fails, silently, if the process is gone. */
bool ps_rights_read(pid_t pid, struct ps_rights *rights);
void ps_rights_free(struct ps_rights *rights);

/* Whether the two may open the same files. */
bool ps_rights_equal(const struct ps_rights *a, const struct ps_rights *b);

/* Those of a user with no other group and no capability. They need no freeing. */
struct ps_rights ps_rights_of_user(uid_t user, gid_t group);

/*
 * For a child process, which keeps no way back. USER_NAMESPACE is a descriptor of the namespace in
 * which the capabilities hold, or -1 for ours.
 */
bool ps_rights_assume(const struct ps_rights *rights, int user_namespace);
