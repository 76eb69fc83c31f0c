/* Gives each process of the family to the best source that will have it. */
#pragma once

#include "follow/family.h"
#include "session/catalog.h"
#include "target/vantages.h"

/* What a followed process runs; it is the process's `owner`. */
struct ps_assignment {
	struct ps_known *known;	       /* NULL while it runs no interpreter */
	size_t source;		       /* in the catalog; past the last if none serves it */
	const struct ps_known *former; /* what that source served before the last exec */
	char *unread; /* a file that is named like an interpreter and cannot be opened, or NULL */
	unsigned steps;
	bool mapped;
	uint64_t inode;		       /* of the mapping that is known */
	bool attached[PS_MAX_SOURCES]; /* to this program or an earlier one */
};

struct ps_roster {
	struct ps_catalog *catalog;
	struct ps_family *family;
	struct ps_vantages *vantages; /* NULL if no source lines are wanted */
	bool quiet;
	bool warned_of_jit;
	struct ps_index untraced; /* pids */
	unsigned refusals, deaths;
};

/* The family's watcher and the sources' host. The context of both is the roster. */
extern const struct ps_family_watcher ps_roster_watcher;
bool ps_roster_admit(void *context, struct ps_source *source, pid_t pid);
void ps_roster_give_up(void *context, struct ps_source *source, pid_t pid, const char *why);

/* Arms a command that is not held, before it starts. Fails if that cannot be done. */
int ps_roster_expect(struct ps_roster *roster, struct ps_known *known);

/* The source that counts a process now, or NULL. */
struct ps_source *ps_roster_source(const struct ps_roster *roster,
				   const struct ps_followed *process);

/* To be called before the family stops. */
void ps_roster_stop(struct ps_roster *roster);
