/* A source of events: it says what to arm in an interpreter, and turns its counts into the model.
 */
#pragma once

#include "model/step.h"
#include "source/bpf/uprobe.h"
#include "target/interpreter.h"

struct ps_source_options {
	enum ps_kind kind;
	bool force;	/* trace a Perl that may crash */
	bool following; /* certain processes, and not all that run a file */
	bool global_cache, totals_only, untimed;
	uint32_t table_size;
	uint32_t flow_levels;
	ps_step_fn *on_step;
	void *step_context;
};

/* An interpreter that is to be traced. */
struct ps_subject {
	const struct ps_interpreter *interpreter;
	const char *executable; /* that loads it */
	pid_t pid;		/* that runs it, or 0 */
};

struct ps_plan {
	const struct bpf_program *program;
	struct ps_uprobe *probes;
	size_t count;
};

struct ps_job {
	/* Fails, with the cause and the remedy, for an interpreter that it cannot trace. */
	int (*plan)(struct ps_job *job, const struct ps_subject *subject, struct ps_plan *plan);
	/* Nothing is counted before start or after stop, so that all probes share one window. */
	int (*start)(struct ps_job *job, const pid_t *pids, size_t count);
	void (*stop)(struct ps_job *job);
	/* May be called while counting goes on. */
	void (*read)(struct ps_job *job, struct ps_recording *recording);
	void (*free)(struct ps_job *job);
	struct ps_feed *feed;
};

/* Becomes readable when the ring is filling up. It must be drained now and then in any case. */
int ps_feed_fd(const struct ps_feed *feed);

/* Takes a batch from the ring. Returns whether there is more. */
bool ps_feed_drain(struct ps_feed *feed);

/* For calls, faults and flow. */
struct ps_job *ps_calls_job(const struct ps_source_options *options);
struct ps_job *ps_cache_job(const struct ps_source_options *options);
