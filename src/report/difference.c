/* The stacks of two recordings in one tree, for a differential flame graph. */
#include "report/comparison.h"

#include <inttypes.h>
#include <string.h>

#include "model/merge.h"
#include "model/names.h"
#include "model/small.h"
#include "report/graph.h"
#include "report/json.h"

/* The joint tree is a recording, in which any two sums can hold the sides. */
static const enum ps_metric holders[] = {[PS_BEFORE] = PS_CALLS, [PS_AFTER] = PS_RETURNS};

/* Without what an edit or a deployment changes. A site's title ends with its place. */
static char *name_of(enum ps_kind kind, const struct ps_function *frame)
{
	PS_AUTO_FREE char *file = ps_short_file(frame->file);
	const char *place =
		*frame->file && ps_kinds[kind].shape == PS_SITES ? strstr(frame->name, " (") : NULL;

	return place ? ps_format("%.*s (%s)", (int)(place - frame->name), frame->name, file)
		     : ps_stem_of(frame->name);
}

static void add_side(struct ps_merger *merger, const struct ps_recording *recording,
		     const struct ps_view *view, enum ps_metric metric, enum ps_metric holder)
{
	PS_AUTO_RECORDING struct ps_recording graph = {0};

	ps_graph_make(recording, view, false, &graph);

	PS_AUTO_FREE size_t *frames = ps_alloc(graph.function_count, sizeof(*frames));
	PS_AUTO_FREE size_t *placed = ps_alloc(graph.path_count, sizeof(*placed));

	for (size_t i = 0; i < graph.function_count; i++) {
		PS_AUTO_FREE char *name = name_of(recording->kind, &graph.functions[i]);

		frames[i] = ps_merge_function(
			merger, &(struct ps_function){.name = name, .package = "", .file = ""});
	}
	for (size_t i = 0; i < graph.path_count; i++) {
		size_t parent = graph.paths[i].parent;
		uint64_t values[PS_METRICS] = {0};

		values[holder] = ps_value(&graph, i, metric);
		placed[i] =
			ps_merge_path(merger, parent == PS_NOWHERE ? PS_NOWHERE : placed[parent],
				      frames[graph.paths[i].function], values);
	}
}

static void write_tree(FILE *out, const struct ps_recording *tree)
{
	fputs(", \"functions\": [", out);
	for (size_t i = 0; i < tree->function_count; i++) {
		fputs(i ? ",\n" : "\n", out);
		ps_json_string(out, tree->functions[i].name, true);
	}
	fputs("],\n\"tree\": {\"parent\": [", out);
	for (size_t i = 0; i < tree->path_count; i++)
		fprintf(out, "%s%zd", i ? "," : "", (ssize_t)tree->paths[i].parent);
	fputs("],\n\"function\": [", out);
	for (size_t i = 0; i < tree->path_count; i++)
		fprintf(out, "%s%" PRIu32, i ? "," : "", tree->paths[i].function);
	for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
		fprintf(out, "],\n\"%s\": [", side == PS_BEFORE ? "before" : "after");
		for (size_t i = 0; i < tree->path_count; i++)
			fprintf(out, "%s%" PRIu64, i ? "," : "", ps_value(tree, i, holders[side]));
	}
	fputs("]}}\n", out);
}

void ps_write_difference(FILE *out, const struct ps_comparison *comparison,
			 const struct ps_view *view)
{
	enum ps_metric metric = ps_order_metric(comparison->columns[0]);
	PS_AUTO_RECORDING struct ps_recording joint = {0};
	PS_AUTO_RECORDING struct ps_recording folded = {0};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&joint, SIZE_MAX);
	double grains[2]; /* the variance of a figure, for each unit of it */

	for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
		const struct ps_recording *recording = comparison->sides[side];
		double whole = (double)recording->totals[metric];

		add_side(&merger, recording, view, metric, holders[side]);
		grains[side] =
			whole > 0 ? ps_variance(recording, recording->totals, metric) / whole : 0;
	}

	bool is_folded = ps_fold_small(&joint, &folded);

	fprintf(out, "{\"sureness\": %g, \"grains\": [%g, %g], \"folded\": %s",
		comparison->sureness, grains[PS_BEFORE], grains[PS_AFTER],
		is_folded ? "true" : "false");
	write_tree(out, is_folded ? &folded : &joint);
}
