#include "report/graph.h"

#include <inttypes.h>

#include "model/merge.h"
#include "model/names.h"

static const uint64_t nothing[PS_METRICS];

static size_t add_frame(struct ps_merger *merger, const char *title, const char *file, int64_t line)
{
	return ps_recording_add_function(
		merger->recording,
		&(struct ps_function){
			.name = (char *)title, .package = "", .file = (char *)file, .line = line});
}

static void add_tree(struct ps_merger *merger, const struct ps_recording *recording,
		     const struct ps_rows *rows, bool detailed)
{
	PS_AUTO_FREE size_t *frames = ps_rows_positions(rows, recording);
	PS_AUTO_FREE size_t *placed = ps_alloc(recording->path_count, sizeof(*placed));
	PS_AUTO_FREE size_t *depths = ps_alloc(recording->path_count, sizeof(*depths));

	for (size_t i = 0; i < rows->count; i++) {
		const struct ps_function *function = rows->items[i].function;
		PS_AUTO_FREE char *title = ps_function_title(function);

		add_frame(merger, title, function->file, function->line);
	}

	size_t deeper = add_frame(merger, "(deeper calls)", "", 0);

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		size_t parent = path->parent == PS_NOWHERE ? PS_NOWHERE : placed[path->parent];
		uint64_t values[PS_METRICS];
		const char *labels[PS_LABELS];

		depths[i] = parent == PS_NOWHERE ? 1 : depths[path->parent] + 1;
		if (depths[i] >= PS_GRAPH_DEPTH)
			parent = merger->recording->paths[parent].parent;
		else if (depths[i] == PS_GRAPH_DEPTH - 1)
			parent = ps_merge_path(merger, parent, deeper, nothing);
		for (size_t metric = 0; metric < PS_METRICS; metric++)
			values[metric] = ps_value(recording, i, metric);
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = detailed ? ps_label(recording, path, label) : NULL;
		placed[i] = ps_merge_sample(merger, parent, frames[path->function],
					    detailed ? path->line : 0, labels, values);
	}
}

static void add_lookups(struct ps_merger *merger, const char *reason, size_t frame,
			enum ps_metric metric, uint64_t count)
{
	uint64_t values[PS_METRICS] = {0};

	values[metric] = count;
	if ((int64_t)count > 0)
		ps_merge_path(merger, ps_merge_root(merger, reason), frame, values);
}

static void add_sites(struct ps_merger *merger, const struct ps_recording *recording,
		      const struct ps_rows *rows)
{
	const uint64_t *all = recording->totals, *placed = merger->recording->totals;

	for (size_t i = 0; i < rows->count; i++) {
		const struct ps_row *row = &rows->items[i];
		const struct ps_function *site = row->function;
		PS_AUTO_FREE char *title =
			ps_format("%s (%s:%" PRId64 ")", site->name, site->file, site->line);
		size_t frame = add_frame(merger, title, site->file, site->line);

		add_lookups(merger, "hit", frame, PS_HITS, row->own[PS_HITS]);
		for (size_t reason = 0; reason < row->reasons.count; reason++)
			add_lookups(merger, row->reasons.items[reason].name, frame, PS_MISSES,
				    row->reasons.items[reason].count);
	}

	size_t unknown = add_frame(merger, "(unknown site)", "", 0);

	add_lookups(merger, "hit", unknown, PS_HITS, all[PS_HITS] - placed[PS_HITS]);
	add_lookups(merger, "miss", unknown, PS_MISSES, all[PS_MISSES] - placed[PS_MISSES]);
}

struct ps_metric_list ps_graph_make(const struct ps_recording *recording,
				    const struct ps_view *view, bool detailed,
				    struct ps_recording *graph)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(graph, SIZE_MAX);
	PS_AUTO_ROWS struct ps_rows rows = ps_rows_main(recording, ps_view_order(view, recording));
	struct ps_metric_list shown =
		ps_metrics_shown(recording->kind, ps_view_weight(view, recording));
	struct ps_metric_list weights = {0};

	if (ps_kinds[recording->kind].shape == PS_SITES)
		add_sites(&merger, recording, &rows);
	else
		add_tree(&merger, recording, &rows, detailed);
	for (size_t i = 0; i < shown.count; i++)
		if (ps_is_known(recording, shown.items[i]) &&
		    !(ps_metrics[shown.items[i]].background & PS_BIT(recording->kind)))
			weights.items[weights.count++] = shown.items[i];
	return weights;
}

size_t ps_graph_stack(const struct ps_recording *graph, size_t path, uint64_t *stack)
{
	size_t depth = 0;

	for (; path != PS_NOWHERE; path = graph->paths[path].parent)
		stack[depth++] = path;
	return depth;
}
