/*
 * A process and its descendants, each armed by itself, so that nothing else that runs the same
 * interpreter is. A process that may have run interpreter code before it was armed is a gap.
 *
 * Forks and execs are learnt from the kernel's sideband, which needs root; else from holding them
 * with ptrace; else from the meters themselves, and by polling /proc.
 */
#pragma once

#include "follow/member.h"

struct ps_family {
	struct ps_catalog *catalog;
	int epoll;
	bool is_command;
	bool holding; /* each member waits for us after its fork and after an exec */
	struct ps_sideband *sideband;
	struct ps_member *members;
	uint64_t started_ns;	   /* 0 until counting starts */
	struct ps_index strangers; /* children that this process had before the command */
	uint64_t next_poll_ns;
	uint64_t gaps, untraced, unseen, unanswered;
	bool joined, warned; /* of any meter */
};

/* Takes in ROOT, and the descendants that it has now. A command has done nothing yet. */
int ps_family_open(struct ps_family *family, pid_t root);
void ps_family_close(struct ps_family *family);

/* Follows what has happened since the last call. */
void ps_family_update(struct ps_family *family);

/* Forgets the members that have ended. Returns whether anything is left to trace. */
bool ps_family_sweep(struct ps_family *family);

/* Finds a member, or takes it in. */
struct ps_member *ps_family_member(struct ps_family *family, pid_t pid);

/* Counts an arm as untraced or as a gap, if it failed or came after SINCE_NS. */
void ps_family_account(struct ps_family *family, struct ps_arm *arm, uint64_t since_ns);

static inline bool ps_family_is_polling(const struct ps_family *family)
{
	return !family->sideband && !family->holding;
}

/* A new thread or process is being held, or one that has just execed. */
void ps_family_hold_new(struct ps_family *family, pid_t pid);
void ps_family_hold_exec(struct ps_family *family, pid_t pid);

/* Whether a member that is held is to be held again at its next system call. */
bool ps_family_steps(struct ps_family *family, pid_t pid);

bool ps_family_is_armed(const struct ps_family *family);
size_t ps_family_pids(const struct ps_family *family, pid_t **pids);
void ps_family_losses(const struct ps_family *family, struct ps_recording *recording);
