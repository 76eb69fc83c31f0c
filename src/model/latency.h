/* Works on what a recording of latency has besides its stacks: its spans and their slowest calls.
 */
#pragma once

#include "model/recording.h"

/* The most that a call in that bucket took. Each is under 1.6% wide. */
uint64_t ps_bucket_limit_ns(size_t bucket);

/* Within 1% of the time that this share of the calls, from 0 to 1, took at most. */
uint64_t ps_span_percentile_ns(const struct ps_span *span, double share);

/* The position of a span, which is added if it is new. The function's strings are copied. */
size_t ps_latency_span(struct ps_recording *recording, const struct ps_function *function);
void ps_span_count(struct ps_span *span, size_t bucket, uint64_t calls);

/* Takes the call over, and keeps it if it is among the slowest. Its paths are the recording's. */
void ps_latency_keep(struct ps_latency *latency, struct ps_slow_call call);

/* For merge.c. PATHS gives the recording's path for each of the other's. */
void ps_latency_combine(struct ps_recording *recording, const struct ps_recording *other,
			const size_t *paths, bool subtract);
