#include "model/latency.h"

#include <string.h>
#include <sys/param.h>

#include "meter/meter_format.h"

_Static_assert(PS_BUCKETS == METER_BUCKETS, "a meter's buckets are a recording's");

uint64_t ps_bucket_limit_ns(size_t bucket)
{
	const size_t octave = bucket / METER_STEPS, step = bucket % METER_STEPS;

	return octave ? ((uint64_t)(METER_STEPS + step + 1) << (octave - 1)) - 1 : step;
}

uint64_t ps_span_percentile_ns(const struct ps_span *span, double share)
{
	uint64_t seen = 0;

	for (size_t i = 1; span->calls && i < PS_BUCKETS; i++) {
		seen += span->buckets[i] + (i == 1 ? span->buckets[0] : 0);
		if (seen && (double)seen >= share * (double)span->calls)
			return MIN((ps_bucket_limit_ns(i - 1) + 1 + ps_bucket_limit_ns(i)) / 2,
				   span->max_ns);
	}
	return span->max_ns;
}

void ps_latency_combine(struct ps_recording *recording, const struct ps_recording *other,
			const size_t *paths, bool subtract)
{
	(void)recording, (void)other, (void)paths, (void)subtract;
}

void ps_latency_free(struct ps_latency *latency)
{
	free(latency);
}
