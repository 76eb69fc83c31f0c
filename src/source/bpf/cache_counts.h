/* What the counters mean when they count an unpatched Ruby's cache. */
#pragma once

#include "source/bpf/counters.h"

/* The counters that the uprobes add to. */
enum ps_cache_counter {
	PS_COUNT_LOOKUPS,
	PS_COUNT_MISSES,
	PS_COUNT_NOT_MISSES, /* other callers of the function that stands for a miss */
};

struct ps_cache_counts {
	int64_t lookups, misses;
};

static inline struct ps_cache_counts ps_cache_counts_read(const struct ps_counters *counters)
{
	return (struct ps_cache_counts){
		.lookups = (int64_t)ps_counters_read(counters, PS_COUNT_LOOKUPS),
		.misses = (int64_t)(ps_counters_read(counters, PS_COUNT_MISSES) -
				    ps_counters_read(counters, PS_COUNT_NOT_MISSES)),
	};
}
