/* Where a tracer leaves its ticket in a running interpreter. That takes the right to ptrace it. */
#pragma once

#include "target/elf/file.h"
#include "source/meter/listener.h"

/* Offsets in the interpreter's file. */
struct ps_mailbox {
	const struct ps_elf *file;
	uint64_t box, bell, call_bell;
	uint32_t version;
};

/* Fails, silently, if the file has no meter whose protocol we know. */
bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox);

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

/* Leaves the ticket, unless it is there. Sets *ERROR for PS_RING_REFUSED. One that has
 * not been read is taken back if the process has entered a sandbox. */
enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, struct ps_listener *listener, int *error);

/* Whether any thread of the process has more seccomp filters than this one has. */
bool ps_has_own_sandbox(pid_t pid);

/* Whether the process limits or locks its memory. */
bool ps_is_short_of_memory(pid_t pid);

/* The cause and the remedy, for PS_RING_REFUSED and after. PID is 0 if it is not known. */
char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error);
