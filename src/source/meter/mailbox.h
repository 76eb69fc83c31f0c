/* Where a tracer leaves its ticket in a running interpreter. That takes the right to ptrace it. */
#pragma once

#include "target/elf/file.h"
#include "source/meter/listener.h"
#include "source/meter/refusal.h"

/* Offsets in the interpreter's file. */
struct ps_mailbox {
	const struct ps_elf *file;
	uint64_t box, bell, call_bell, memory_bell, churn_bell;
	uint32_t version, jobs;
};

/* Fails, silently, if the file has no meter whose protocol we know. */
bool ps_mailbox_find(const struct ps_elf *file, struct ps_mailbox *mailbox);

/* Leaves the ticket, unless it is there. Sets *ERROR for PS_RING_REFUSED. One that has
 * not been read is taken back if the process has entered a sandbox. */
enum ps_ring ps_mailbox_ring(const struct ps_mailbox *mailbox, pid_t pid,
			     struct meter_ticket ticket, const char *wishes,
			     struct ps_listener *listener, int *error);

/* Takes back the ticket with that secret, if it has not been read. */
void ps_mailbox_withdraw(const struct ps_mailbox *mailbox, pid_t pid, uint64_t secret);

/* Has a meter that is counting attend to its pool, at the next call. */
void ps_mailbox_nudge(const struct ps_mailbox *mailbox, pid_t pid);

/* Whether any thread of the process has more seccomp filters than this one has. */
bool ps_has_own_sandbox(pid_t pid);

/* Whether the process limits or locks its memory. */
bool ps_is_short_of_memory(pid_t pid);
