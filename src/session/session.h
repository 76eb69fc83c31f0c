/* One trace, from arming to the command's exit status. */
#pragma once

#include "session/catalog.h"

enum ps_holding {
	PS_HOLD_IF_NEEDED,
	PS_HOLD_ALWAYS,
	PS_HOLD_NEVER,
};

struct ps_session_options {
	struct ps_source_options source;
	/* One of these three. */
	pid_t pid;
	const char *binary;
	char *const *command;
	const struct ps_source_type *via; /* NULL for the best */
	enum ps_holding holding;
	bool quiet;	      /* standard error holds a report that a program will read */
	uint64_t duration_ns; /* 0 for no limit */
	struct ps_tags tags;
};

/* Arms the target. A command has not started yet, and never does unless the session runs. */
struct ps_session *ps_session_open(const struct ps_session_options *options);

/*
 * Counts until the target ends, the time is up, a signal comes or TICK returns false. TICK is
 * called several times a second. Fails too, and says so, if a command ran no interpreter.
 */
typedef bool ps_tick_fn(struct ps_session *session, void *context);
int ps_session_run(struct ps_session *session, ps_tick_fn *tick, void *context);

/* Fills in what is known before the run; the other reads all that has been counted so far. */
void ps_session_describe(const struct ps_session *session, struct ps_recording *recording);
void ps_session_read(struct ps_session *session, struct ps_recording *recording);

/* In place of reading: what has been counted since this was last called. */
void ps_session_cut(struct ps_session *session, struct ps_recording *period);

/*
 * Disarms, and waits for a command that still runs. Returns its exit status, or else 0. If a signal
 * killed the command, this process dies of the same.
 */
int ps_session_close(struct ps_session *session);
