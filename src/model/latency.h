/* What a recording of latency has besides its stacks: its spans, and their slowest calls. */
#pragma once

#include "model/merge.h"

/* A sub or method whose every call was timed. */
struct ps_span {
	struct ps_function function;
	uint64_t calls, total_ns, max_ns; /* of those that ended */
	uint64_t running;		  /* calls that had not */
	uint64_t *buckets;		  /* PS_BUCKETS of them; NULL until it has a call */
};

#define PS_BUCKETS 2816

/* A stretch of time in which samples found a thread at one stack. */
struct ps_stretch {
	uint64_t start_ns, duration_ns; /* from the start of the call */
	size_t path;			/* its labels name the thread and its state */
	uint32_t samples;
	uint32_t tid;
	bool is_own; /* it is the call's own thread and fiber */
	bool holds_lock;
};

enum ps_part {
	PS_PART_CPU,
	PS_PART_GC,
	PS_PART_LOCK,
	PS_PART_BLOCKED,
	PS_PARTS,
};

#define PS_WAITS 8

struct ps_slow_call {
	size_t span;
	uint64_t pid, tid;
	uint64_t began_us; /* since 1970 */
	uint64_t wall_ns, parts[PS_PARTS];
	uint64_t queued_ns; /* of the blocked part, what samples saw spent waiting for a core */
	bool is_running;    /* the trace ended first */
	bool is_estimated;  /* the split rests on samples */
	char *key;	    /* or NULL */
	struct ps_wait {
		uint64_t start_ns, duration_ns; /* from the start of the call */
	} waits[PS_WAITS]; /* the longest of those for the lock, in their order */
	size_t wait_count;
	struct ps_stretch *stretches;
	size_t stretch_count;
};

struct ps_latency {
	struct ps_span *spans;
	struct ps_slow_call *slowest; /* in falling order */
	size_t span_count, slow_count;
	size_t keep; /* of the slowest */
};

/* The most that a call in that bucket took. Each is under 1.6% wide. */
uint64_t ps_bucket_limit_ns(size_t bucket);

/* Within 1% of the time that this share of the calls, from 0 to 1, took at most. */
uint64_t ps_span_percentile_ns(const struct ps_span *span, double share);

/* The position of a span, which is added if it is new. The function's strings are copied. */
size_t ps_latency_span(struct ps_recording *recording, const struct ps_function *function);
void ps_span_count(struct ps_span *span, size_t bucket, uint64_t calls);

/* Takes the call over, and keeps it if it is among the slowest. Its paths are the recording's. */
void ps_latency_keep(struct ps_latency *latency, struct ps_slow_call call);

/* Leaves only the stacks of the slowest calls, with their times. Any merger is of no use after. */
void ps_latency_prune(struct ps_recording *recording);

/* The same, with the spans and calls of another, which loses them. */
void ps_latency_adopt(struct ps_recording *recording, struct ps_recording *from);

/* Copies a stack with its labels and no values. COPIES has PS_NOWHERE or the copy of each path. */
size_t ps_copy_path(struct ps_merger *merger, const struct ps_recording *from, size_t path,
		    size_t *copies);
size_t *ps_no_copies(const struct ps_recording *from);

/* For merge.c. PATHS gives the recording's path for each of the other's. */
void ps_latency_combine(struct ps_recording *recording, const struct ps_recording *other,
			const size_t *paths, bool subtract);
void ps_latency_free(struct ps_latency *latency);
