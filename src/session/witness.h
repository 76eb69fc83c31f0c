/*
 * Nothing in a signal tells whether it was sent to this process or to its whole group, which the
 * command is in too. So an idle child in the same group bears witness: it gets only the latter.
 */
#pragma once

#include <signal.h>
#include <sys/types.h>

struct ps_witness {
	pid_t pid; /* 0 if there is none */
	int socket;
};

/* The signals that it is to tell of must be blocked. It ends when this process does. */
struct ps_witness ps_witness_start(const sigset_t *signals);
void ps_witness_stop(struct ps_witness *witness);

/* The signals that it has had since it was last asked. */
sigset_t ps_witness_ask(const struct ps_witness *witness);
