/* What the samples inside a slow call say. */
#pragma once

#include "model/latency.h"
#include "report/report.h"

extern const char *const ps_part_members[PS_PARTS], *const ps_part_words[PS_PARTS];

struct ps_finding {
	const struct ps_function *function; /* NULL if no sample tells */
	const struct ps_function *holder;   /* of the line, which may be a block in the function */
	int64_t line;
	const char *thread;
	uint64_t time_ns;
};

/* The innermost sub or Ruby-level method that took most of the call, with its busiest line. */
struct ps_finding ps_find_hottest(const struct ps_recording *recording,
				  const struct ps_slow_call *call, const struct ps_view *view);

/* The thread and the line that held the lock for most of the time that the call waited for it. */
struct ps_finding ps_find_lock_holder(const struct ps_recording *recording,
				      const struct ps_slow_call *call, const struct ps_view *view);

/* What the call mostly did, in words that follow "mostly". */
const char *ps_main_cause(const struct ps_slow_call *call);

/* The spans in the view's order, to be freed. The list ends with NULL. */
const struct ps_span **ps_sorted_spans(const struct ps_latency *latency,
				       const struct ps_view *view);

/* A recording may have no spans at all. */
const struct ps_latency *ps_latency_of(const struct ps_recording *recording);
