/* Callgrind's format, for KCachegrind and callgrind_annotate: each line's cost, and each call's. */
#include "report/report.h"

#include <inttypes.h>

#include "report/graph.h"

/*
 * Readers take a function's total to be the sum of the calls to it, which under recursion would
 * count some costs twice. So, as in Callgrind's own files, a function that calls itself makes no
 * call, and one that is reached again through others is NAME'2, then NAME'3.
 */
struct routine {
	size_t function; /* or PS_NOWHERE for the root, which calls the outermost ones */
	size_t level;	 /* from 1; 0 stands for no routine */
};

/* What a line used itself, if there is no callee. */
struct cost {
	struct routine caller, callee;
	int64_t line;
	uint64_t calls, values[PS_METRICS];
};

static int by_routine(struct routine left, struct routine right)
{
	int order = PS_COMPARE(left.function, right.function);

	return order ? order : PS_COMPARE(left.level, right.level);
}

static int by_place(const void *left_item, const void *right_item)
{
	const struct cost *left = left_item, *right = right_item;
	int order = by_routine(left->caller, right->caller);

	if (!order)
		order = PS_COMPARE(left->line, right->line);
	return order ? order : by_routine(left->callee, right->callee);
}

/* The walk is short, since a graph is no deeper than PS_GRAPH_DEPTH. */
static struct routine routine_of(const struct ps_recording *graph, const struct cost *own,
				 size_t path)
{
	size_t function = graph->paths[path].function, parent = graph->paths[path].parent;
	size_t outer = parent;

	while (outer != PS_NOWHERE && graph->paths[outer].function != function)
		outer = graph->paths[outer].parent;
	if (outer == PS_NOWHERE)
		return (struct routine){function, 1};
	return (struct routine){function, own[outer].caller.level + (outer != parent)};
}

/* Each path gives two: its own cost, and that of the call which leads to it. */
static struct cost *list_costs(const struct ps_recording *graph, bool has_lines)
{
	size_t count = graph->path_count;
	struct cost *own = ps_alloc(2 * count, sizeof(*own)), *calls = own + count;

	for (size_t i = 0; i < count; i++) {
		const struct ps_path *path = &graph->paths[i];
		int64_t line = has_lines ? path->line : graph->functions[path->function].line;
		bool is_root = path->parent == PS_NOWHERE;

		own[i].caller = calls[i].callee = routine_of(graph, own, i);
		own[i].line = line > 0 ? line : 0;
		calls[i].caller =
			is_root ? (struct routine){PS_NOWHERE, 1} : own[path->parent].caller;
		calls[i].line = is_root ? 0 : own[path->parent].line;
	}
	for (size_t i = count; i--;) {
		size_t parent = graph->paths[i].parent;

		for (size_t metric = 0; metric < PS_METRICS; metric++) {
			own[i].values[metric] = ps_value(graph, i, metric);
			calls[i].values[metric] += own[i].values[metric];
			if (parent != PS_NOWHERE)
				calls[parent].values[metric] += calls[i].values[metric];
		}
		calls[i].calls = has_lines ? calls[i].values[PS_SAMPLES] : own[i].values[PS_CALLS];
	}
	ps_sort(own, 2 * count, sizeof(*own), by_place);
	return own;
}

static int64_t first_line(const struct ps_recording *graph, struct routine routine)
{
	int64_t line = routine.function == PS_NOWHERE ? 0 : graph->functions[routine.function].line;

	return line > 0 ? line : 0;
}

/* Each name gets a number of its own, so that one which starts like "(1)" is not taken for one. */
static void write_names(FILE *out, const char *prefix, const struct ps_recording *graph,
			struct routine routine, size_t *last_number)
{
	const char *file = "", *name = "(all)";

	if (routine.function != PS_NOWHERE) {
		file = graph->functions[routine.function].file;
		name = graph->functions[routine.function].name;
	}
	++*last_number;
	fprintf(out, "%sfl=(%zu) %s\n", prefix, *last_number, *file ? file : "???");
	fprintf(out, "%sfn=(%zu) %s", prefix, *last_number, *name ? name : "???");
	if (routine.level > 1)
		fprintf(out, "'%zu", routine.level);
	fputc('\n', out);
}

static void write_values(FILE *out, const uint64_t *values, const struct ps_metric_list *weights)
{
	for (size_t i = 0; i < weights->count; i++)
		fprintf(out, " %" PRIu64, values[weights->items[i]]);
	fputc('\n', out);
}

static void write_heading(FILE *out, const struct ps_recording *recording,
			  const struct ps_metric_list *weights)
{
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);

	fprintf(out, "# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\ncmd: %s\n",
		recording->target);
	for (size_t i = 0; i < remarks.count; i++)
		fprintf(out, "desc: %s\n", remarks.lines[i]);
	if (ps_kinds[recording->kind].is_sampled)
		fputs("desc: note: a number of calls is the number of samples in them\n", out);
	fputs("positions: line\nevents:", out);
	for (size_t i = 0; i < weights->count; i++) {
		const struct ps_metric_row *metric = &ps_metrics[weights->items[i]];

		fprintf(out, " %s%s", metric->weight, metric->unit == PS_NANOSECONDS ? "_ns" : "");
	}
	fputs("\nsummary:", out);
	write_values(out, recording->totals, weights);
}

void ps_write_callgrind(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	static const uint64_t nothing[PS_METRICS];
	PS_AUTO_RECORDING struct ps_recording graph = {0};
	struct ps_metric_list weights = ps_graph_make(recording, view, true, &graph);
	PS_AUTO_FREE struct cost *costs = list_costs(&graph, ps_kinds[recording->kind].has_lines);
	const struct cost *end = costs + 2 * graph.path_count;
	struct routine caller = {0};
	size_t last_number = 0;

	write_heading(out, recording, &weights);
	for (struct cost *cost = costs; cost < end; cost++) {
		if (cost + 1 < end && by_place(cost, cost + 1) == 0) {
			cost[1].calls += cost->calls;
			for (size_t metric = 0; metric < PS_METRICS; metric++)
				cost[1].values[metric] += cost->values[metric];
			continue;
		}
		if (by_routine(cost->caller, cost->callee) == 0)
			continue;
		if (by_routine(cost->caller, caller) != 0) {
			write_names(out, "", &graph, caller = cost->caller, &last_number);
			/* callgrind_annotate stumbles over a file that has only line 0. */
			if (!cost->line && first_line(&graph, caller)) {
				fprintf(out, "%" PRId64, first_line(&graph, caller));
				write_values(out, nothing, &weights);
			}
		}
		if (cost->callee.level) {
			write_names(out, "c", &graph, cost->callee, &last_number);
			/* With no calls, readers would take the cost for the caller's own. */
			fprintf(out, "calls=%" PRIu64 " %" PRId64 "\n",
				cost->calls ? cost->calls : 1, first_line(&graph, cost->callee));
		}
		fprintf(out, "%" PRId64, cost->line);
		write_values(out, cost->values, &weights);
	}
}
