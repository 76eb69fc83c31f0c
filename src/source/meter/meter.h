/* The meters of all the processes in one trace, and the sum of their counts. */
#pragma once

#include "source/meter/census.h"
#include "source/meter/mailbox.h"
#include "source/source.h"

/* The flags that ask for what the options want. A meter's note must have them among its jobs. */
uint32_t ps_meter_job(const struct ps_source_options *options);

/* The epoll set becomes readable when a meter has something to say, but not for a fork. */
struct ps_meter *ps_meter_open(const struct ps_source_options *options, int epoll);
void ps_meter_close(struct ps_meter *meter);

/* The value of METER_VARIABLE that makes an interpreter join as it starts. */
const char *ps_meter_variable(const struct ps_meter *meter);

/* Whether an interpreter that this process is about to load will join by itself. */
bool ps_meter_expects(struct ps_meter *meter, pid_t pid);

/* Lets a process's children join, wherever it has moved since it did. */
void ps_meter_reach(struct ps_meter *meter, pid_t pid);

enum ps_ring ps_meter_ring(struct ps_meter *meter, const struct ps_mailbox *mailbox, pid_t pid,
			   int *error);

/* Takes back a ticket that has not been read, since a sandbox may come before it is. */
void ps_meter_withdraw(const struct ps_meter *meter, const struct ps_mailbox *mailbox, pid_t pid);

/*
 * Takes in the meters that have joined, and adds up those whose programs have ended. Call it every
 * few hundredths of a second. News of a fork comes late, and not at all if the child has ended,
 * whose counts are added all the same. METER_EXEC has no pid, nor has a sandbox's METER_REFUSED.
 */
void ps_meter_update(struct ps_meter *meter, ps_meter_news_fn *visit, void *context);

/* The errno of the METER_REFUSED that is being visited. */
int ps_meter_refusal(const struct ps_meter *meter);

/* The process has just ended or run another program, so its running calls are billed no further. */
void ps_meter_ended(struct ps_meter *meter, pid_t pid);

/* Whether a meter is counting in that process, or with PID 0 in any. */
bool ps_meter_is_counting(const struct ps_meter *meter, pid_t pid);

/* Whether a thread of a process that is counting has made a call. TID is as that process has it. */
bool ps_meter_saw_thread(const struct ps_meter *meter, pid_t pid, pid_t tid);

/* Ends the counting. Each process frees its memory at its next event. */
void ps_meter_stop(struct ps_meter *meter, ps_meter_news_fn *visit, void *context);

/* Asks each meter for a census, which it takes once it has been nudged; and waits for them. */
void ps_meter_ask(struct ps_meter *meter);
void ps_meter_await(struct ps_meter *meter);

/* Adds the counts of the processes that have ended, and forgets them. */
void ps_meter_take(struct ps_meter *meter, struct ps_merger *merger);

/* May be called while counting goes on. */
void ps_meter_read(const struct ps_meter *meter, struct ps_merger *merger);

/* For the merger that a trace of this size is read into. */
size_t ps_meter_budget(const struct ps_meter *meter);
