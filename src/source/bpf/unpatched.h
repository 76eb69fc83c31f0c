/* Counts an unpatched Ruby's cache by uprobes on its own functions. */
#pragma once

#include "source/bpf/counters.h"
#include "source/bpf/job.h"

/* The counters that the uprobes add to. */
enum ps_cache_counter {
	PS_COUNT_LOOKUPS,
	PS_COUNT_MISSES,
	PS_COUNT_NOT_MISSES, /* other callers of the function that stands for a miss */
};

struct ps_cache_counts {
	int64_t lookups, misses;
};

/* Finds functions that count a known workload correctly, or refuses. */
int ps_unpatched_plan(const struct ps_subject *subject, bool global, struct ps_plan *plan,
		      bool *has_rate);

struct ps_cache_counts ps_unpatched_read(const struct ps_counters *counters);
