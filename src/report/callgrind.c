/* Callgrind's format, for KCachegrind and callgrind_annotate: each line's cost, and each call's. */
#include "report/report.h"

#include <inttypes.h>

/* What a line used itself, if there is no callee. */
struct cost {
	size_t function, callee;
	int64_t line;
	uint64_t calls, values[PS_METRICS];
};

static int by_place(const void *left_item, const void *right_item)
{
	const struct cost *left = left_item, *right = right_item;
	int order = PS_COMPARE(left->function, right->function);

	if (!order)
		order = PS_COMPARE(left->line, right->line);
	return order ? order : PS_COMPARE(left->callee, right->callee);
}

static int64_t line_of(const struct ps_recording *recording, const struct ps_path *path)
{
	return recording->rate ? path->line : recording->functions[path->function].line;
}

/* Each path gives two: its own cost, and that of the call which leads to it. */
static struct cost *list_costs(const struct ps_recording *recording)
{
	size_t count = recording->path_count;
	struct cost *own = ps_alloc(2 * count, sizeof(*own)), *calls = own + count;

	for (size_t i = count; i--;) {
		const struct ps_path *path = &recording->paths[i];
		bool is_root = path->parent == PS_NOWHERE;

		own[i] =
			(struct cost){path->function, PS_NOWHERE, line_of(recording, path), 0, {0}};
		for (size_t metric = 0; metric < PS_METRICS; metric++) {
			own[i].values[metric] = ps_value(recording, i, metric);
			calls[i].values[metric] += own[i].values[metric];
			if (!is_root)
				calls[path->parent].values[metric] += calls[i].values[metric];
		}
		calls[i].function = is_root ? PS_NOWHERE : recording->paths[path->parent].function;
		calls[i].line = is_root ? 0 : line_of(recording, &recording->paths[path->parent]);
		calls[i].callee = path->function;
		calls[i].calls = own[i].values[PS_CALLS] + calls[i].values[PS_SAMPLES];
	}
	ps_sort(own, 2 * count, sizeof(*own), by_place);
	return own;
}

/* A name that has a number before it cannot be taken for one. */
static void write_names(FILE *out, const char *prefix, const struct ps_recording *recording,
			size_t position)
{
	const struct ps_function *function = &recording->functions[position];

	fprintf(out, "%sfl=(%zu) %s\n%sfn=(%zu) %s\n", prefix, position + 1,
		*function->file ? function->file : "???", prefix, position + 1,
		*function->label ? function->label : "???");
}

static void write_cost(FILE *out, const struct ps_recording *recording, const struct cost *cost,
		       const struct ps_metric_list *shown)
{
	if (cost->callee != PS_NOWHERE) {
		int64_t line = recording->functions[cost->callee].line;

		write_names(out, "c", recording, cost->callee);
		/* With no calls, readers would take the cost for the caller's own. */
		fprintf(out, "calls=%" PRIu64 " %" PRId64 "\n", cost->calls ? cost->calls : 1,
			line > 0 ? line : 0);
	}
	fprintf(out, "%" PRId64, cost->line > 0 ? cost->line : 0);
	for (size_t i = 0; i < shown->count; i++)
		fprintf(out, " %" PRIu64, cost->values[shown->items[i]]);
	fputc('\n', out);
}

void ps_write_callgrind(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	struct ps_metric_list shown =
		ps_metrics_shown(recording->kind, ps_view_weight(view, recording));
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);
	PS_AUTO_FREE struct cost *costs = list_costs(recording);
	size_t count = 2 * recording->path_count, function = PS_NOWHERE;

	fprintf(out, "# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\ncmd: %s\n",
		recording->target);
	for (size_t i = 0; i < remarks.count; i++)
		fprintf(out, "desc: %s\n", remarks.lines[i]);
	fputs("positions: line\nevents:", out);
	for (size_t i = 0; i < shown.count; i++)
		fprintf(out, " %s", ps_metrics[shown.items[i]].name);
	fputs("\nsummary:", out);
	for (size_t i = 0; i < shown.count; i++)
		fprintf(out, " %" PRIu64, recording->totals[shown.items[i]]);
	fputc('\n', out);
	for (size_t i = 0; i < count && costs[i].function != PS_NOWHERE; i++) {
		if (i + 1 < count && by_place(&costs[i], &costs[i + 1]) == 0) {
			costs[i + 1].calls += costs[i].calls;
			for (size_t metric = 0; metric < PS_METRICS; metric++)
				costs[i + 1].values[metric] += costs[i].values[metric];
			continue;
		}
		if (costs[i].function != function)
			write_names(out, "", recording, function = costs[i].function);
		write_cost(out, recording, &costs[i], &shown);
	}
}
