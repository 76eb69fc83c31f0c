/* The tree may be very deep, so nothing here recurses. */
#include "model/rows.h"

#include "model/hash.h"

/* For each function, the one that stands for it in a row. */
static size_t *find_deputies(const struct ps_recording *recording, unsigned keys, uint64_t seed)
{
	size_t *deputies = ps_alloc(recording->function_count, sizeof(*deputies));
	PS_CLEANUP(ps_index_free) struct ps_index files = {0};

	for (size_t i = 0; i < recording->function_count; i++) {
		if (keys & PS_PER_FUNCTION) {
			deputies[i] = i;
		} else if (keys & PS_PER_FILE) {
			uint64_t key = ps_hash_text(seed, recording->functions[i].file);

			if (ps_index_find(&files, key) == PS_NOWHERE)
				ps_index_add(&files, key, i);
			deputies[i] = ps_index_find(&files, key);
		}
	}
	return deputies;
}

/* Makes the rows, and returns the row of each path. */
static size_t *group(const struct ps_recording *recording, unsigned keys, struct ps_rows *rows)
{
	size_t *row_of = ps_alloc(recording->path_count, sizeof(*row_of));
	PS_CLEANUP(ps_index_free) struct ps_index index = {0};
	uint64_t seed = ps_random();
	PS_AUTO_FREE size_t *deputies = find_deputies(recording, keys, seed);

	if (keys == PS_PER_FUNCTION) {
		rows->items = ps_alloc(recording->function_count, sizeof(*rows->items));
		for (; rows->count < recording->function_count; rows->count++)
			rows->items[rows->count].function = &recording->functions[rows->count];
		for (size_t i = 0; i < recording->path_count; i++)
			row_of[i] = recording->paths[i].function;
		return row_of;
	}
	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		struct ps_path key = {.function = (uint32_t)deputies[path->function],
				      .line = keys & PS_PER_LINE ? path->line : 0};
		uint64_t hash = ps_hash_path(seed, &key);

		for (size_t label = 0; label < PS_LABELS; label++)
			if (keys & PS_BIT(label))
				hash = ps_hash(hash, ps_label_number(recording, path, label));
		row_of[i] = ps_index_find(&index, hash);
		if (row_of[i] != PS_NOWHERE)
			continue;
		row_of[i] = rows->count;
		ps_index_add(&index, hash, rows->count);

		struct ps_row *row = PS_APPEND(rows->items, rows->count);

		row->function = keys & (PS_PER_FUNCTION | PS_PER_FILE)
					? &recording->functions[key.function]
					: NULL;
		row->line = key.line;
		for (size_t label = 0; label < PS_LABELS; label++)
			row->labels[label] =
				keys & PS_BIT(label) ? ps_label(recording, path, label) : NULL;
	}
	return row_of;
}

/* For each path, whether none of its callers is in the same row. */
static bool *find_outermost(const struct ps_recording *recording, const size_t *row_of, size_t rows)
{
	size_t count = recording->path_count, at = PS_NOWHERE, next = PS_NOWHERE;
	PS_AUTO_FREE size_t *child = ps_alloc(count, sizeof(*child));
	PS_AUTO_FREE size_t *sibling = ps_alloc(count, sizeof(*sibling));
	PS_AUTO_FREE size_t *open = ps_alloc(rows, sizeof(*open));
	bool *outermost = ps_alloc(count, sizeof(*outermost));

	for (size_t i = 0; i < count; i++)
		child[i] = PS_NOWHERE;
	for (size_t i = 0; i < count; i++) {
		size_t parent = recording->paths[i].parent;
		size_t *first = parent == PS_NOWHERE ? &next : &child[parent];

		sibling[i] = *first;
		*first = i;
	}
	while (next != PS_NOWHERE || at != PS_NOWHERE) {
		if (next != PS_NOWHERE) {
			at = next;
			outermost[at] = open[row_of[at]]++ == 0;
			next = child[at];
		} else {
			open[row_of[at]]--;
			next = sibling[at];
			at = recording->paths[at].parent;
		}
	}
	return outermost;
}

static void add_up(const struct ps_recording *recording, const size_t *row_of, struct ps_rows *rows)
{
	PS_AUTO_FREE bool *outermost = find_outermost(recording, row_of, rows->count);

	for (size_t metric = 0; metric < PS_METRICS; metric++) {
		const uint64_t *values = recording->values[metric];

		if (!values)
			continue;

		PS_AUTO_FREE uint64_t *below = ps_alloc(recording->path_count, sizeof(*below));

		for (size_t i = recording->path_count; i--;) {
			struct ps_row *row = &rows->items[row_of[i]];
			size_t parent = recording->paths[i].parent;
			uint64_t total = ps_metric_add(metric, below[i], values[i]);

			row->own[metric] = ps_metric_add(metric, row->own[metric], values[i]);
			if (outermost[i])
				row->total[metric] =
					ps_metric_add(metric, row->total[metric], total);
			if (parent != PS_NOWHERE)
				below[parent] = ps_metric_add(metric, below[parent], total);
		}
	}
}

static int by_place(const void *left_item, const void *right_item)
{
	const struct ps_row *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->rank, left->rank);

	if (!order && left->function)
		order = strcmp(left->function->file, right->function->file);
	if (!order && left->function)
		order = PS_COMPARE(left->function->line, right->function->line);
	if (!order)
		order = PS_COMPARE(left->line, right->line);
	for (size_t i = 0; !order && i < PS_LABELS; i++)
		order = strcmp(left->labels[i] ? left->labels[i] : "",
			       right->labels[i] ? right->labels[i] : "");
	if (!order && left->function)
		order = strcmp(left->function->label, right->function->label);
	return order ? order : PS_COMPARE(left->function, right->function);
}

static int by_name(const void *left_item, const void *right_item)
{
	const struct ps_row *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->rank, left->rank);

	if (!order && left->function)
		order = strcmp(left->function->label, right->function->label);
	return order ? order : by_place(left, right);
}

struct ps_rows ps_rows_make(const struct ps_recording *recording, unsigned keys, unsigned having,
			    enum ps_order order)
{
	const struct ps_kind_row *kind = &ps_kinds[recording->kind];
	struct ps_rows rows = {0};
	PS_AUTO_FREE size_t *row_of = group(recording, keys, &rows);
	size_t kept = 0;

	add_up(recording, row_of, &rows);
	if (order == PS_BY_DEFAULT)
		order = PS_BY_OWN + kind->rank;
	for (size_t i = 0; i < rows.count; i++) {
		struct ps_row *row = &rows.items[i];
		bool wanted = !having;

		for (size_t metric = 0; metric < PS_METRICS; metric++)
			wanted |= having & PS_BIT(metric) && row->total[metric];
		row->rank = order == PS_BY_NAME ? 0 : ps_figure(row, order);
		if (wanted)
			rows.items[kept++] = *row;
	}
	rows.count = kept;
	ps_sort(rows.items, kept, sizeof(*rows.items),
		kind->shape == PS_SITES || keys & PS_PER_FILE ? by_place : by_name);
	return rows;
}

size_t *ps_rows_positions(const struct ps_rows *rows, const struct ps_recording *recording)
{
	size_t *positions = ps_alloc(recording->function_count, sizeof(*positions));

	for (size_t i = 0; i < recording->function_count; i++)
		positions[i] = PS_NOWHERE;
	for (size_t i = 0; i < rows->count; i++)
		positions[rows->items[i].function - recording->functions] = i;
	return positions;
}

static int by_count(const void *left_item, const void *right_item)
{
	const struct ps_count *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->count, left->count);

	return order ? order : strcmp(left->name, right->name);
}

static struct ps_tally *tally_of(struct ps_row *site, enum ps_label label)
{
	return label == PS_CLASS ? &site->classes : &site->reasons;
}

static void add_tallies(struct ps_rows *sites, const struct ps_recording *recording,
			enum ps_label label, enum ps_metric metric)
{
	PS_AUTO_FREE size_t *positions = ps_rows_positions(sites, recording);
	PS_CLEANUP(ps_index_free) struct ps_index items = {0};

	for (size_t i = 0; i < recording->path_count; i++) {
		const struct ps_path *path = &recording->paths[i];
		uint32_t text = ps_label_number(recording, path, label);
		uint64_t key = (uint64_t)path->function << 32 | text;

		if (!text || !ps_value(recording, i, metric) ||
		    positions[path->function] == PS_NOWHERE)
			continue;

		struct ps_tally *tally = tally_of(&sites->items[positions[path->function]], label);

		if (ps_index_find(&items, key) == PS_NOWHERE) {
			ps_index_add(&items, key, tally->count);
			ps_tally_append(tally, recording->texts[text - 1], 0);
		}
		tally->items[ps_index_find(&items, key)].count += ps_value(recording, i, metric);
	}
	for (size_t i = 0; i < sites->count; i++) {
		struct ps_tally *tally = tally_of(&sites->items[i], label);

		ps_sort(tally->items, tally->count, sizeof(*tally->items), by_count);
	}
}

struct ps_rows ps_rows_main(const struct ps_recording *recording, enum ps_order order)
{
	if (ps_kinds[recording->kind].shape != PS_SITES)
		return ps_rows_make(recording, PS_PER_FUNCTION, 0, order);

	struct ps_rows sites = ps_rows_make(recording, PS_PER_FUNCTION,
					    PS_BIT(PS_HITS) | PS_BIT(PS_MISSES), order);

	add_tallies(&sites, recording, PS_CLASS, PS_LOOKUPS);
	add_tallies(&sites, recording, PS_REASON, PS_MISSES);
	return sites;
}

struct ps_rows ps_rows_invalidations(const struct ps_recording *recording)
{
	/* Rows are large, so none is made for the many paths of lookups. */
	struct ps_recording few = *recording;
	PS_AUTO_FREE struct ps_path *paths = NULL;
	PS_AUTO_FREE uint64_t *counts = NULL;
	size_t count = 0;

	few.path_count = 0;
	for (size_t i = 0; i < recording->path_count; i++) {
		if (!ps_value(recording, i, PS_INVALIDATIONS))
			continue;
		*PS_APPEND(counts, count) = ps_value(recording, i, PS_INVALIDATIONS);
		*PS_APPEND(paths, few.path_count) = recording->paths[i];
		paths[count - 1].parent = PS_NOWHERE;
	}
	memset(few.values, 0, sizeof(few.values));
	few.paths = paths;
	few.values[PS_INVALIDATIONS] = counts;
	return ps_rows_make(&few, PS_PER_FUNCTION | PS_BIT(PS_CLASS), 0,
			    PS_BY_OWN + PS_INVALIDATIONS);
}

void ps_rows_free(struct ps_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++) {
		ps_tally_free(&rows->items[i].classes);
		ps_tally_free(&rows->items[i].reasons);
	}
	free(rows->items);
}
