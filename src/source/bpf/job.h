/* One kind of trace by probes: it says what to arm, and turns its counts into the model. */
#pragma once

#include "source/bpf/feed.h"
#include "source/source.h"

struct ps_job {
	/* Fails, with the cause and the remedy, for an interpreter that it cannot trace. */
	int (*plan)(struct ps_job *job, const struct ps_subject *subject, struct ps_plan *plan);
	/* Nothing is counted before start or after stop, so that all probes share one window. */
	int (*start)(struct ps_job *job, const pid_t *pids, size_t count);
	void (*stop)(struct ps_job *job);
	/* May be called while counting goes on. */
	void (*add)(struct ps_job *job, struct ps_merger *merger);
	void (*free)(struct ps_job *job);
	struct ps_feed *feed;
	/* Whether a live thread has made a call, or may have. Ids are ours. NULL for the cache. */
	bool (*saw_thread)(struct ps_job *job, pid_t pid, pid_t tid);
};

/* For calls, faults and flow. */
struct ps_job *ps_calls_job(const struct ps_source_options *options);
struct ps_job *ps_cache_job(const struct ps_source_options *options);
