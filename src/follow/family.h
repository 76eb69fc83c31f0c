/*
 * A process and its descendants, each armed by itself, so that nothing else that runs the same
 * interpreter is. A process that may have run interpreter code before it was armed is a gap.
 */
#pragma once

#include "follow/member.h"

struct ps_family {
	struct ps_catalog *catalog;
	int epoll;
	bool holding; /* each member waits for us after its fork and after an exec */
	struct ps_sideband *sideband;
	struct ps_member *members;
	uint64_t started_ns; /* 0 until counting starts */
	uint64_t gaps, untraced, unseen;
};

/* Takes in ROOT, and the descendants that it has now. A NEWBORN has done nothing yet. */
int ps_family_open(struct ps_family *family, pid_t root, bool newborn);
void ps_family_close(struct ps_family *family);

/* Follows what has happened since the last call. */
void ps_family_update(struct ps_family *family);

/* Forgets the members that have ended. */
void ps_family_sweep(struct ps_family *family);

/* Arms what a member that waits is about to run: EXECUTABLE, or with NULL what it has just execed.
 */
void ps_family_prepare(struct ps_family *family, pid_t pid, const char *executable);

bool ps_family_is_armed(const struct ps_family *family);
size_t ps_family_pids(const struct ps_family *family, pid_t **pids);
void ps_family_losses(const struct ps_family *family, struct ps_recording *recording);
