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

static struct ps_latency *latency_of(struct ps_recording *recording)
{
	if (!recording->latency)
		recording->latency = ps_alloc(1, sizeof(*recording->latency));
	return recording->latency;
}

size_t ps_latency_span(struct ps_recording *recording, const struct ps_function *function)
{
	struct ps_latency *latency = latency_of(recording);
	char *label = ps_function_label(function);

	for (size_t i = 0; i < latency->span_count; i++) {
		const struct ps_function *known = &latency->spans[i].function;

		/* Anonymous subs differ only in their places. */
		if (strcmp(known->label, label) == 0 && known->language == function->language &&
		    (strcmp(known->name, "__ANON__") != 0 ||
		     (known->line == function->line && strcmp(known->file, function->file) == 0))) {
			free(label);
			return i;
		}
	}

	struct ps_function *added = &PS_APPEND(latency->spans, latency->span_count)->function;

	*added = *function;
	added->name = ps_strdup(function->name);
	added->package = ps_strdup(function->package);
	added->file = ps_strdup(function->file);
	added->label = label;
	added->code = NULL;
	return latency->span_count - 1;
}

void ps_span_count(struct ps_span *span, size_t bucket, uint64_t calls)
{
	if (!span->buckets && calls)
		span->buckets = ps_alloc(PS_BUCKETS, sizeof(*span->buckets));
	if (calls)
		span->buckets[bucket] += calls;
	span->calls += calls;
}

/* A call that was running in one period has ended in a later one, and that replaces it. */
void ps_latency_keep(struct ps_latency *latency, struct ps_slow_call call)
{
	struct ps_slow_call *all = latency->slowest;
	size_t at = 0;

	for (size_t i = 0; i < latency->slow_count; i++) {
		if (!all[i].is_running && !call.is_running)
			continue;
		if (all[i].began_us != call.began_us || all[i].pid != call.pid ||
		    all[i].tid != call.tid || all[i].span != call.span)
			continue;
		if (all[i].wall_ns >= call.wall_ns) {
			ps_slow_call_free(&call);
			return;
		}
		ps_slow_call_free(&all[i]);
		memmove(all + i, all + i + 1, (--latency->slow_count - i) * sizeof(call));
		break;
	}
	while (at < latency->slow_count && all[at].wall_ns >= call.wall_ns)
		at++;
	PS_APPEND(latency->slowest, latency->slow_count);
	all = latency->slowest;
	memmove(all + at + 1, all + at, (latency->slow_count - 1 - at) * sizeof(call));
	all[at] = call;
	if (latency->slow_count > latency->keep)
		ps_slow_call_free(&all[--latency->slow_count]);
}

static void add_span(struct ps_span *to, const struct ps_span *from)
{
	for (size_t i = 0; from->buckets && i < PS_BUCKETS; i++)
		ps_span_count(to, i, from->buckets[i]);
	to->total_ns += from->total_ns;
	to->max_ns = MAX(to->max_ns, from->max_ns);
	to->running += from->running;
}

/* The longest of what is left is known only as well as its bucket. */
static void subtract_span(struct ps_span *to, const struct ps_span *from)
{
	size_t used = to->buckets ? PS_BUCKETS : 0;

	for (size_t i = 0; from->buckets && i < used; i++)
		ps_span_count(to, i, -MIN(from->buckets[i], to->buckets[i]));
	to->total_ns -= MIN(from->total_ns, to->total_ns);
	while (used && !to->buckets[used - 1])
		used--;
	to->max_ns = used ? MIN(to->max_ns, ps_bucket_limit_ns(used - 1)) : 0;
}

void ps_latency_combine(struct ps_recording *recording, const struct ps_recording *other,
			const size_t *paths, bool subtract)
{
	const struct ps_latency *from = other->latency;

	if (!from)
		return;

	struct ps_latency *to = latency_of(recording);
	PS_AUTO_FREE size_t *spans = ps_alloc(from->span_count, sizeof(*spans));

	to->keep = MAX(to->keep, from->keep);
	for (size_t i = 0; i < from->span_count; i++) {
		spans[i] = ps_latency_span(recording, &from->spans[i].function);
		(subtract ? subtract_span : add_span)(&to->spans[spans[i]], &from->spans[i]);
	}
	for (size_t i = 0; !subtract && i < from->slow_count; i++) {
		struct ps_slow_call call = from->slowest[i];

		call.span = spans[call.span];
		call.key = call.key ? ps_strdup(call.key) : NULL;
		call.stretches = ps_alloc(call.stretch_count, sizeof(*call.stretches));
		for (size_t j = 0; j < call.stretch_count; j++) {
			call.stretches[j] = from->slowest[i].stretches[j];
			call.stretches[j].path = paths[call.stretches[j].path];
		}
		ps_latency_keep(to, call);
	}
}
