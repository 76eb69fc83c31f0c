/* One kind of trace by probes: it says what to arm, and turns its counts into the model. */
#pragma once

#include "model/step.h"
#include "source/bpf/feed.h"
#include "target/interpreter.h"

struct ps_source_options {
	enum ps_kind kind;
	bool force;	/* trace an interpreter that may crash */
	bool following; /* certain processes, and not all that run a file */
	bool launched;	/* the target is a command that the trace starts */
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

struct ps_job {
	/* Fails, with the cause and the remedy, for an interpreter that it cannot trace. */
	int (*plan)(struct ps_job *job, const struct ps_subject *subject, struct ps_plan *plan);
	/* Nothing is counted before start or after stop, so that all probes share one window. */
	int (*start)(struct ps_job *job, const pid_t *pids, size_t count);
	void (*stop)(struct ps_job *job);
	/* May be called while counting goes on. */
	void (*add)(struct ps_job *job, struct ps_merger *merger);
	void (*read)(struct ps_job *job, struct ps_recording *recording);
	void (*free)(struct ps_job *job);
	struct ps_feed *feed;
	/* Whether a live thread has made a call, or may have. Ids are ours. NULL for the cache. */
	bool (*saw_thread)(struct ps_job *job, pid_t pid, pid_t tid);
};

static inline void ps_job_read(struct ps_job *job, struct ps_recording *recording)
{
	PS_CLEANUP(ps_merger_free) struct ps_merger merger = ps_merger_new(recording, SIZE_MAX);

	job->add(job, &merger);
}

/* For calls, faults and flow. */
struct ps_job *ps_calls_job(const struct ps_source_options *options);
struct ps_job *ps_cache_job(const struct ps_source_options *options);
