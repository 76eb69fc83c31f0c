#include "report/series.h"

#include <string.h>

#include "model/latency.h"
#include "model/merge.h"
#include "report/report.h"

#define MAX_VALUES 64 /* of a family's own label; the rest are PS_OTHER */
#define COLLECTING "(garbage collection)"

static const double limits[] = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
				0.1,	0.25,	 0.5,	 1,	2.5,	5,     10,   30,    60};

enum family {
	TRACED,
	ENDED,
	EXACT,
	LOST,
	SAMPLES,
	CALLS,
	FAULTS,
	HITS,
	MISSES,
	REASONS,
	HIT_RATIO,
	INVALIDATIONS,
	CHURN,
	CHURN_TIME,
	CPU,
	GC_TIME,
	GC_RUNS,
	ALLOCATED,
	ALLOCATED_BYTES,
	LIVE,
	LIVE_BYTES,
	SPANS,
	FAMILIES,
};

/* clang-format off */
static const struct {
	const char *name, *label, *help; /* the name of a counter ends in _total */
} families[FAMILIES] = {
	{"traced_seconds_total", NULL, "Time for which the target was traced."},
	{"period_end_timestamp_seconds", NULL, "When the latest period ended."},
	{"exact", NULL, "1 if nothing was lost in the latest period."},
	{"lost_total", "cause", "What went unmeasured."},
	{"samples_total", NULL, "Samples from which the figures are estimated."},
	{"calls_total", NULL, "Calls of subs or methods."},
	{"page_faults_total", "type", "Page faults."},
	{"method_cache_hits_total", NULL, "Lookups that Ruby's method caches answered."},
	{"method_cache_misses_total", NULL, "Lookups that they did not."},
	{"method_cache_miss_reasons_total", "reason", "Those misses whose reason is known."},
	{"method_cache_hit_ratio", NULL, "The share of hits in the latest period."},
	{"invalidations_total", "kind", "Times that a cache or compiled code was invalidated."},
	{"churn_events_total", "kind", "Invalidations, compilations, evals and exceptions."},
	{"churn_seconds_total", "kind", "Time spent on those."},
	{"cpu_seconds_total", NULL, "CPU time, estimated from samples."},
	{"gc_seconds_total", NULL, "Time in garbage collection; from profile, an estimate."},
	{"gc_runs_total", NULL, "Garbage collections."},
	{"allocated_objects_total", NULL, "Objects allocated, estimated from samples."},
	{"allocated_bytes_total", NULL, "Their size, estimated from samples."},
	{"live_objects", NULL, "Those still alive, estimated from samples."},
	{"live_bytes", NULL, "Their size, estimated from samples."},
	{"span_duration_seconds", "span", "Calls of each span, by the time that they took."},
};
/* clang-format on */

struct ps_series_row {
	enum family family;
	char *label; /* the value of the family's own; empty if it has none */
	double value;
	uint64_t calls, buckets[PS_COUNT(limits)];
};

static bool is_counter(enum family family)
{
	return strstr(families[family].name, "_total");
}

static struct ps_series_row *add(struct ps_series *series, enum family family, const char *label,
				 double value)
{
	struct ps_series_row *row = NULL;
	size_t kin = 0;

	for (size_t i = 0; i < series->count; i++) {
		kin += series->rows[i].family == family;
		if (series->rows[i].family == family && strcmp(series->rows[i].label, label) == 0)
			row = &series->rows[i];
	}
	if (!row) {
		bool is_full = kin >= MAX_VALUES;

		for (size_t i = 0; is_full && i < series->count; i++)
			if (series->rows[i].family == family &&
			    strcmp(series->rows[i].label, PS_OTHER) == 0)
				row = &series->rows[i];
		if (!row)
			*(row = PS_APPEND(series->rows, series->count)) = (struct ps_series_row){
				family, .label = ps_strdup(is_full ? PS_OTHER : label)};
	}
	row->value += value;
	return row;
}

static double in_base_units(enum ps_metric metric, uint64_t value)
{
	return (double)value / (ps_metrics[metric].unit == PS_NANOSECONDS ? 1e9 : 1);
}

static void add_totals(struct ps_series *series, const struct ps_recording *recording)
{
	static const struct {
		enum family family;
		enum ps_metric metric;
		const char *label;
	} plain[] = {
		{SAMPLES, PS_SAMPLES, ""},
		{CALLS, PS_CALLS, ""},
		{FAULTS, PS_MINOR_FAULTS, "minor"},
		{FAULTS, PS_MAJOR_FAULTS, "major"},
		{HITS, PS_HITS, ""},
		{MISSES, PS_MISSES, ""},
		{CPU, PS_CPU_NS, ""},
		{GC_TIME, PS_GC_NS, ""},
		{GC_RUNS, PS_COLLECTIONS, ""},
		{ALLOCATED, PS_ALLOCATED, ""},
		{LIVE, PS_LIVE, ""},
		{ALLOCATED_BYTES, PS_ALLOCATED_BYTES, ""},
		{LIVE_BYTES, PS_LIVE_BYTES, ""},
	};

	for (size_t i = 0; i < PS_COUNT(plain); i++) {
		enum ps_metric metric = plain[i].metric;

		if (ps_metrics[metric].kept & PS_BIT(recording->kind) &&
		    ps_is_known(recording, metric))
			add(series, plain[i].family, plain[i].label,
			    in_base_units(metric, recording->totals[metric]));
	}
}

static void add_cache(struct ps_series *series, const struct ps_recording *recording)
{
	PS_AUTO_ROWS struct ps_rows reasons = ps_rows_make(
		recording, PS_BIT(PS_REASON), PS_BIT(PS_MISSES), PS_BY_OWN + PS_MISSES);

	for (size_t i = 0; i < reasons.count; i++)
		if (reasons.items[i].labels[PS_REASON])
			add(series, REASONS, reasons.items[i].labels[PS_REASON],
			    (double)reasons.items[i].own[PS_MISSES]);
	if (ps_hit_rate(recording) >= 0)
		add(series, HIT_RATIO, "", ps_hit_rate(recording) / 100);
	add(series, INVALIDATIONS, "method", (double)recording->totals[PS_INVALIDATIONS]);
}

/* A counter that starts at 0 lets a rule see its first event. */
static void add_churn(struct ps_series *series, const struct ps_recording *recording)
{
	static const char *const kinds[] = {"method", "constant", "jit",
					    "regex",  "eval",	  "exception"};
	const size_t invalidating = 3;
	PS_AUTO_ROWS struct ps_rows rows = ps_rows_make(recording, PS_BIT(PS_EVENT), 0, PS_BY_NAME);

	for (size_t kind = 0; kind < PS_COUNT(kinds); kind++) {
		struct ps_row found = {0};

		for (size_t i = 0; i < rows.count; i++)
			if (rows.items[i].labels[PS_EVENT] &&
			    strcmp(rows.items[i].labels[PS_EVENT], kinds[kind]) == 0)
				found = rows.items[i];
		add(series, CHURN, kinds[kind], (double)found.own[PS_EVENTS]);
		add(series, CHURN_TIME, kinds[kind],
		    in_base_units(PS_COST_NS, found.own[PS_COST_NS]));
		if (kind < invalidating)
			add(series, INVALIDATIONS, kinds[kind], (double)found.own[PS_EVENTS]);
	}
}

static void add_collecting(struct ps_series *series, const struct ps_recording *recording)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < recording->path_count; i++)
		if (strcmp(recording->functions[recording->paths[i].function].label, COLLECTING) ==
		    0)
			ns += ps_value(recording, i, PS_CPU_NS);
	add(series, GC_TIME, "", in_base_units(PS_CPU_NS, ns));
}

static void add_span(struct ps_series *series, const struct ps_span *span)
{
	struct ps_series_row *row =
		add(series, SPANS, span->function.label, in_base_units(PS_WALL_NS, span->total_ns));

	for (size_t i = 0; span->buckets && i < PS_BUCKETS; i++) {
		row->calls += span->buckets[i];
		for (size_t limit = 0; span->buckets[i] && limit < PS_COUNT(limits); limit++)
			if ((double)ps_bucket_limit_ns(i) <= limits[limit] * 1e9)
				row->buckets[limit] += span->buckets[i];
	}
}

void ps_series_add(struct ps_series *series, const struct ps_recording *recording)
{
	double seconds = (double)recording->duration_ns / 1e9;

	/* A gauge that this period lacks must not go on telling of an earlier one. */
	for (size_t i = series->count; i--;) {
		if (is_counter(series->rows[i].family) || series->rows[i].family == SPANS)
			continue;
		free(series->rows[i].label);
		memmove(&series->rows[i], &series->rows[i + 1],
			(--series->count - i) * sizeof(*series->rows));
	}
	add(series, TRACED, "", seconds);
	if (!recording->merged)
		add(series, ENDED, "", (double)recording->started + seconds);
	add(series, EXACT, "", !recording->lost.count);
	for (size_t i = 0; i < recording->lost.count; i++)
		add(series, LOST, recording->lost.items[i].name,
		    (double)recording->lost.items[i].count);
	add_totals(series, recording);
	if (recording->kind == PS_KIND_CACHE)
		add_cache(series, recording);
	if (recording->kind == PS_KIND_CHURN)
		add_churn(series, recording);
	if (recording->kind == PS_KIND_PROFILE)
		add_collecting(series, recording);
	for (size_t i = 0; recording->latency && i < recording->latency->span_count; i++)
		add_span(series, &recording->latency->spans[i]);
}

void ps_series_free(struct ps_series *series)
{
	for (size_t i = 0; i < series->count; i++)
		free(series->rows[i].label);
	free(series->rows);
}

static void write_label(FILE *out, const char *prefix, const char *key, const char *value)
{
	fprintf(out, ",%s%s=\"", prefix, key);
	for (; *value; value++)
		fprintf(out, "%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
	fputc('"', out);
}

static bool is_reserved(const char *key)
{
	bool found = !strcmp(key, "command") || !strcmp(key, "le") || !strcmp(key, "quantile") ||
		     ps_starts_with(key, "exported_");

	for (size_t i = 0; i < FAMILIES; i++)
		found |= families[i].label && strcmp(key, families[i].label) == 0;
	return found;
}

/* A process id is no label, since each restart would then start new series. */
static void write_sample(FILE *out, const struct ps_recording *recording,
			 const struct ps_series_row *row, const char *suffix, const char *limit,
			 double value)
{
	const struct ps_tags *tags = &recording->tags;

	fprintf(out, "probesmith_%s%s{command=\"%s\"", families[row->family].name, suffix,
		ps_kinds[recording->kind].name);
	if (!ps_starts_with(recording->target, "process ") && !ps_tags_get(tags, "target"))
		write_label(out, "", "target", ps_basename(recording->target));
	for (size_t i = 0; i < tags->count; i++)
		write_label(out, is_reserved(tags->items[i].key) ? "exported_" : "",
			    tags->items[i].key, tags->items[i].value);
	if (families[row->family].label)
		write_label(out, "", families[row->family].label, row->label);
	if (limit)
		write_label(out, "", "le", limit);
	fprintf(out, "} %.15g\n", value);
}

static void write_row(FILE *out, const struct ps_recording *recording,
		      const struct ps_series_row *row)
{
	if (row->family != SPANS) {
		write_sample(out, recording, row, "", NULL, row->value);
		return;
	}
	for (size_t i = 0; i < PS_COUNT(limits); i++) {
		PS_AUTO_FREE char *limit = ps_format("%g", limits[i]);

		write_sample(out, recording, row, "_bucket", limit, (double)row->buckets[i]);
	}
	write_sample(out, recording, row, "_bucket", "+Inf", (double)row->calls);
	write_sample(out, recording, row, "_sum", NULL, row->value);
	write_sample(out, recording, row, "_count", NULL, (double)row->calls);
}

void ps_write_prometheus(FILE *out, const struct ps_recording *recording,
			 const struct ps_view *view)
{
	PS_CLEANUP(ps_series_free) struct ps_series own = {0};
	const struct ps_series *series = view->series ? view->series : &own;

	if (!view->series)
		ps_series_add(&own, recording);
	for (enum family family = 0; family < FAMILIES; family++) {
		const char *name = families[family].name;
		const char *type = is_counter(family) ? "counter" : "gauge";

		for (size_t i = 0, written = 0; i < series->count; i++) {
			if (series->rows[i].family != family)
				continue;
			if (!written++)
				fprintf(out, "# HELP probesmith_%s %s\n# TYPE probesmith_%s %s\n",
					name, families[family].help, name,
					family == SPANS ? "histogram" : type);
			write_row(out, recording, &series->rows[i]);
		}
	}
}
