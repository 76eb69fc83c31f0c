#include "report/latency/findings.h"

#include <inttypes.h>

#include "report/json.h"

/* A bucket is written as the most that its calls took, and their number. */
static void write_span(FILE *out, const struct ps_span *span)
{
	static const struct {
		const char *member;
		double share;
	} percentiles[] = {{"p50_ns", 0.5}, {"p90_ns", 0.9}, {"p99_ns", 0.99}, {"p999_ns", 0.999}};
	const char *comma = "";

	ps_json_function(out, &span->function);
	ps_json_count(out, "calls", span->calls);
	ps_json_count(out, "running", span->running);
	ps_json_count(out, "total_ns", span->total_ns);
	for (size_t i = 0; i < PS_COUNT(percentiles); i++)
		ps_json_count(out, percentiles[i].member,
			      ps_span_percentile_ns(span, percentiles[i].share));
	ps_json_count(out, "max_ns", span->max_ns);
	fputs(", \"histogram\": [", out);
	for (size_t i = 0; span->buckets && i < PS_BUCKETS; i++) {
		if (span->buckets[i]) {
			fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", comma, ps_bucket_limit_ns(i),
				span->buckets[i]);
			comma = ",";
		}
	}
	fputc(']', out);
}

static void write_findings(FILE *out, const struct ps_recording *recording,
			   const struct ps_slow_call *call)
{
	const struct ps_view whole = {0};
	const struct ps_finding hottest = ps_find_hottest(recording, call, &whole);
	const struct ps_finding holder = ps_find_lock_holder(recording, call, &whole);

	ps_json_text(out, "hottest", hottest.function ? hottest.function->label : "");
	fputs(", ", out);
	ps_json_place(out, hottest.holder ? hottest.holder->file : "", hottest.line);
	if (!holder.function)
		return;
	fputs(", \"lock_holder\": {", out);
	ps_json_place(out, holder.holder->file, holder.line);
	ps_json_text(out, "function", holder.function->label);
	ps_json_text(out, "thread", holder.thread ? holder.thread : "");
	ps_json_count(out, "held_ns", holder.time_ns);
	fputc('}', out);
}

static void write_call(FILE *out, const struct ps_recording *recording,
		       const struct ps_slow_call *call, size_t span)
{
	fprintf(out, "\"span\": %zu", span);
	ps_json_text(out, "name", recording->latency->spans[call->span].function.label);
	ps_json_count(out, "pid", call->pid);
	ps_json_count(out, "tid", call->tid);
	ps_json_count(out, "began_us", call->began_us);
	ps_json_count(out, "wall_ns", call->wall_ns);
	for (size_t i = 0; i < PS_PARTS; i++)
		ps_json_count(out, ps_part_members[i], call->parts[i]);
	ps_json_count(out, "queued_ns", call->queued_ns);
	fprintf(out, ", \"running\": %s, \"estimated\": %s", call->is_running ? "true" : "false",
		call->is_estimated ? "true" : "false");
	if (call->key)
		ps_json_text(out, "key", call->key);
	write_findings(out, recording, call);
	fputs(",\n   \"waits\": [", out);
	for (size_t i = 0; i < call->wait_count; i++)
		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", i ? "," : "", call->waits[i].start_ns,
			call->waits[i].duration_ns);
	fputs("], \"timeline\": [", out);
	for (size_t i = 0; i < call->stretch_count; i++) {
		const struct ps_stretch *stretch = &call->stretches[i];

		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%zu,%" PRIu32 ",%" PRIu32 ",%d,%d]",
			i ? "," : "", stretch->start_ns, stretch->duration_ns, stretch->path,
			stretch->samples, stretch->tid, stretch->is_own, stretch->holds_lock);
	}
	fputc(']', out);
}

void ps_write_latency_members(FILE *out, const struct ps_recording *recording,
			      const struct ps_view *view)
{
	const struct ps_latency *latency = ps_latency_of(recording);
	PS_AUTO_FREE const struct ps_span **spans = ps_sorted_spans(latency, view);
	PS_AUTO_FREE size_t *positions = ps_alloc(latency->span_count, sizeof(*positions));

	ps_json_count(out, "keep", latency->keep);
	fputs(",\n \"spans\": [", out);
	for (size_t i = 0; spans[i]; i++) {
		positions[spans[i] - latency->spans] = i;
		fputs(i ? ",\n  {" : "\n  {", out);
		write_span(out, spans[i]);
		fputc('}', out);
	}
	fputs("],\n \"slowest\": [", out);
	for (size_t i = 0; i < latency->slow_count; i++) {
		fputs(i ? ",\n  {" : "\n  {", out);
		write_call(out, recording, &latency->slowest[i],
			   positions[latency->slowest[i].span]);
		fputc('}', out);
	}
	fputc(']', out);
}
