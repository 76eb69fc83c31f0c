/*
 * The tracer's signals. While it runs a command it stands in for that: each signal reaches the
 * command once, and the tracer stops when job control has stopped the command.
 */
#pragma once

#include <stdbool.h>

#include "follow/family.h"
#include "session/witness.h"

struct ps_signals {
	int fd;
	struct ps_witness witness;
	int stop_signal; /* the last that job control sent, until SIGCONT */
};

/* To be called after the command is forked, which must not inherit any of this. */
struct ps_signals ps_signals_open(bool has_command);
void ps_signals_close(struct ps_signals *signals);

/* Returns whether one asks to end the trace. */
bool ps_signals_read(struct ps_signals *signals, const struct ps_family *family);

/* Says that a process was killed. */
void ps_say_killed(pid_t pid, int signal);

/* Returns the exit code in a status from waitpid(), or dies of the same signal. */
int ps_exit_like(int status);
