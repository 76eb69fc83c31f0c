/* Where a tracer leaves its ticket in a running interpreter. That takes the right to ptrace it. */
#pragma once

#include "target/elf/file.h"
#include "source/meter/listener.h"

/* Offsets in the interpreter's file. */
struct ps_mailbox {
	const struct ps_elf *file;
	uint64_t box, bell, call_bell;
};

/* Fails, silently, if the file has no meter of our version. */
bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox);

enum ps_ring {
	PS_RING_RUNG,
	PS_RING_HAS_TICKET,
	PS_RING_UNMAPPED, /* yet, or any more */
	PS_RING_REFUSED,  /* by the meter itself */
	PS_RING_DENIED,
	PS_RING_BUSY,
	PS_RING_SANDBOXED,
	PS_RING_UNREACHABLE,
};

/* Leaves the ticket, unless it is there. Sets *ERROR for PS_RING_REFUSED. */
enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, struct ps_listener *listener,
			     bool any_sandbox, int *error);

/* Whether the process has a seccomp filter that this one has not. */
bool ps_has_own_sandbox(pid_t pid);

/* The cause and the remedy, for PS_RING_REFUSED and after. */
char *ps_ring_sentence(enum ps_ring result, pid_t pid, int error);
