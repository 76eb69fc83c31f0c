/* The text of latency: each span's percentiles and histogram, and why each slow call was slow. */
#include "report/latency/findings.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "meter/meter_format.h"
#include "model/names.h"

#define BAR_WIDTH 40
#define HISTOGRAMS 3
#define DEFAULT_ROWS 20

static double milliseconds(uint64_t ns)
{
	return (double)ns / 1e6;
}

/* With at least three digits that are not leading zeroes. */
static void write_time(FILE *out, int width, uint64_t ns)
{
	int decimals = 1;

	for (uint64_t scaled = ns; scaled && scaled < 10000000 && decimals < 6; scaled *= 10)
		decimals++;
	fprintf(out, "%*.*f", width, decimals, milliseconds(ns));
}

/* A row for each doubling, or one for a gap. Any call at all gets a mark, since the rare ones are
 * what is sought. */
static void write_histogram(FILE *out, const struct ps_span *span)
{
	uint64_t rows[PS_BUCKETS / METER_STEPS] = {0}, most = 1;
	size_t first = PS_COUNT(rows), end = 0;

	for (size_t i = 0; i < PS_BUCKETS; i++) {
		if (!span->buckets[i])
			continue;
		rows[i / METER_STEPS] += span->buckets[i];
		most = MAX(most, rows[i / METER_STEPS]);
		first = MIN(first, i / METER_STEPS);
		end = i / METER_STEPS + 1;
	}
	fprintf(out, "\n%12s %10s  %s\n", "UP TO ms", "CALLS", span->function.label);
	for (size_t row = first; row < end; row++) {
		if (!rows[row] && !rows[row + 1])
			continue;
		write_time(out, 12, ps_bucket_limit_ns((row + 1) * METER_STEPS - 1));
		fprintf(out, " %10" PRIu64 "%s", rows[row], rows[row] ? "  " : "");
		for (uint64_t marks = (rows[row] * BAR_WIDTH + most - 1) / most; marks--;)
			fputc('#', out);
		fputc('\n', out);
	}
}

static bool is_shown(const struct ps_span *span, const struct ps_view *view)
{
	return ps_view_matches(view, span->function.label, span->function.file);
}

static void write_spans(FILE *out, const struct ps_latency *latency, const struct ps_view *view)
{
	static const double shares[] = {0.5, 0.9, 0.99};
	PS_AUTO_FREE const struct ps_span **spans = ps_sorted_spans(latency, view);
	const size_t most = view->top ? view->top : DEFAULT_ROWS;
	size_t shown = 0, drawn = 0;

	fprintf(out, "%10s %10s %10s %10s %10s  SPAN\n", "CALLS", "P50 ms", "P90 ms", "P99 ms",
		"MAX ms");
	for (const struct ps_span **at = spans; *at; at++) {
		const struct ps_span *span = *at;

		if (!is_shown(span, view) || shown++ >= most)
			continue;

		PS_AUTO_FREE char *title = ps_function_title(&span->function);

		fprintf(out, "%10" PRIu64, span->calls);
		for (size_t i = 0; i < PS_COUNT(shares); i++)
			write_time(out, 11, ps_span_percentile_ns(span, shares[i]));
		write_time(out, 11, span->max_ns);
		fprintf(out, "  %s", title);
		if (span->running)
			fprintf(out, ", and %" PRIu64 " still running", span->running);
		else if (!span->calls)
			fputs(", with no call of its own", out);
		fputc('\n', out);
	}
	if (shown > most)
		fprintf(out, "%zu of %zu spans shown\n", most, shown);
	for (const struct ps_span **at = spans; *at; at++)
		if ((*at)->calls && is_shown(*at, view) && drawn++ < MIN(HISTOGRAMS, most))
			write_histogram(out, *at);
}

static void write_finding(FILE *out, const struct ps_finding *finding)
{
	fputs(finding->function->label, out);
	ps_write_place(out, finding->holder->file, finding->line);
}

static void write_why(FILE *out, const struct ps_recording *recording,
		      const struct ps_slow_call *call, const struct ps_view *view)
{
	const struct ps_finding hottest = ps_find_hottest(recording, call, view);
	const struct ps_finding holder = ps_find_lock_holder(recording, call, view);
	struct ps_view own = *view;

	own.application = true;

	const struct ps_finding application = ps_find_hottest(recording, call, &own);

	fprintf(out, "%11s mostly %s%s", "", ps_main_cause(call),
		call->is_estimated ? " (estimated)" : "");
	if (hottest.function) {
		fprintf(out, "; %.0f%% in ", 100 * (double)hottest.time_ns / (double)call->wall_ns);
		write_finding(out, &hottest);
	}
	if (application.function && application.function != hottest.function) {
		fprintf(out, "\n%11s the application was in ", "");
		write_finding(out, &application);
	}
	/* Every call waits a little, and whose fault that is matters only if it is much. */
	if (holder.function && call->parts[PS_PART_LOCK] * 10 >= call->wall_ns) {
		fprintf(out, "\n%11s thread %s held the GVL in ", "",
			holder.thread ? holder.thread : "?");
		write_finding(out, &holder);
	}
	fputc('\n', out);
}

static void write_call(FILE *out, const struct ps_recording *recording,
		       const struct ps_slow_call *call, const struct ps_view *view)
{
	const time_t seconds = (time_t)(call->began_us / 1000000);
	char clock[sizeof("00:00:00")] = "";
	struct tm broken;

	if (gmtime_r(&seconds, &broken))
		strftime(clock, sizeof(clock), "%T", &broken);
	fprintf(out, "%10.1f", milliseconds(call->wall_ns));
	for (size_t i = 0; i < PS_PARTS; i++)
		fprintf(out, " %8.1f", milliseconds(call->parts[i]));
	fprintf(out, "  %s.%03u %7" PRIu64 " %7" PRIu64 "  %s%s%s%s\n", clock,
		(unsigned)(call->began_us / 1000 % 1000), call->pid, call->tid,
		recording->latency->spans[call->span].function.label, call->key ? " " : "",
		call->key ? call->key : "", call->is_running ? " (still running)" : "");
	write_why(out, recording, call, view);
}

void ps_write_latency_text(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	const struct ps_latency *latency = ps_latency_of(recording);
	uint64_t calls = 0;
	size_t shown = 0;

	ps_write_losses(out, recording, "");
	write_spans(out, latency, view);
	for (size_t i = 0; i < latency->slow_count && (!view->top || shown < view->top); i++) {
		const struct ps_slow_call *call = &latency->slowest[i];

		if (!is_shown(&latency->spans[call->span], view) &&
		    !(call->key && ps_view_matches(view, call->key, NULL)))
			continue;
		if (shown++ == 0)
			fprintf(out, "\n%10s %8s %8s %8s %8s  %-12s %7s %7s  SLOW CALL\n",
				"WALL ms", "CPU", "GC", "GVL", "BLOCKED", "BEGAN (UTC)", "PROCESS",
				"THREAD");
		write_call(out, recording, call, view);
	}
	for (size_t i = 0; i < latency->span_count; i++)
		calls += latency->spans[i].calls;
	fprintf(out, "\n%" PRIu64 " call%s in %.2f s%s\n", calls, calls == 1 ? "" : "s",
		(double)recording->duration_ns / 1e9,
		calls && !latency->slow_count ? "; none was slow enough to keep" : "");
}
