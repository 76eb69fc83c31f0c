/*
 * The vantages of all the processes behind one recording. It does not say which of them named a
 * path, so a file is opened only if every one of them could open it.
 */
#pragma once

#include "target/elf/file.h"
#include "target/vantage.h"

#define PS_MAX_VANTAGES 32

/* All zeroes is an empty set, which opens nothing. */
struct ps_vantages {
	/* Each differs from the others in its root, its namespaces or its rights. */
	struct ps_vantage *items[PS_MAX_VANTAGES];
	size_t count;
	bool missed;	/* a process ended unseen, and may have given up privilege before */
	bool strangers; /* processes of any user may have come and gone unseen */
	bool overflowed;
};

/*
 * To be called for each process when counting starts in it, and again when counting ends, since it
 * may have given up rights in between. Call it then even if the process has gone.
 */
void ps_vantages_note(struct ps_vantages *set, pid_t pid);

/* The same for a trace of all that run a file: notes each process that has it mapped now. */
void ps_vantages_note_all(struct ps_vantages *set, const struct ps_elf *file);

/* As ps_vantage_open(). A relative path is tried from each working directory in turn. */
int ps_vantages_open(const struct ps_vantages *set, const char *path);
void ps_vantages_free(struct ps_vantages *set);
