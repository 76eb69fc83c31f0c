/*
 * Looks at the traced processes now and then, for what no count can show: a thread that uses CPU
 * and makes no call, and a JIT that has had to stand aside.
 */
#pragma once

#include "session/roster.h"

struct ps_observer {
	const struct ps_roster *roster;
	bool names_threads;
	struct ps_table threads; /* by id */
	bool saw_jit;
	uint64_t next_look_ns;
};

void ps_observer_start(struct ps_observer *observer);

/* Does nothing until it is time, unless this is the LAST look. */
void ps_observer_look(struct ps_observer *observer, bool last);
void ps_observer_read(const struct ps_observer *observer, struct ps_recording *recording);

/* Drops the silent threads that have ended, once a period has told of them. */
void ps_observer_forget(struct ps_observer *observer);
void ps_observer_free(struct ps_observer *observer);
