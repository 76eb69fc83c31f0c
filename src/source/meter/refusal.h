/* What can come of asking a meter to start, and how to say why it did not. */
#pragma once

#include <sys/types.h>

enum ps_ring {
	PS_RING_RUNG,
	PS_RING_HAS_TICKET, /* and has not read it yet */
	PS_RING_ANSWERED,   /* it has joined, or the process that it was forked from had */
	PS_RING_UNMAPPED,   /* yet, or any more */
	PS_RING_REFUSED,    /* by the meter itself */
	PS_RING_DENIED,
	PS_RING_BUSY,
	PS_RING_SANDBOXED,
	PS_RING_UNREACHABLE,
	PS_RING_OUTDATED, /* protocol 1 would take memory that it cannot spare */
};

/* The cause and the remedy, for PS_RING_REFUSED and after. PID is 0 if it is not known. */
char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error);
