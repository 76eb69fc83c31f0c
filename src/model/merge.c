#include "model/merge.h"

#include "model/hash.h"
#include "model/latency.h"
#include "model/names.h"

enum row {
	FUNCTION = 1,
	PATH,
	TEXT,
	LABELS,
};

#define ROW_SIZE 96 /* with its share of the index */

/* Notes that a new row will be at POSITION, if the budget has room for it and its strings. */
static bool admit(struct ps_merger *merger, uint64_t key, size_t position, size_t size)
{
	if (ROW_SIZE + size > merger->budget)
		return false;
	merger->budget -= ROW_SIZE + size;
	ps_index_add(&merger->rows, key, position);
	return true;
}

struct ps_merger ps_merger_new(struct ps_recording *recording, size_t budget)
{
	return (struct ps_merger){.recording = recording, .budget = budget, .seed = ps_random()};
}

void ps_merger_free(struct ps_merger *merger)
{
	ps_index_free(&merger->rows);
}

size_t ps_merge_function(struct ps_merger *merger, const struct ps_function *function)
{
	struct ps_recording *recording = merger->recording;
	uint64_t key = ps_hash_function(ps_hash(merger->seed, FUNCTION), function);
	size_t position = ps_index_find(&merger->rows, key);

	if (position == PS_NOWHERE)
		return admit(merger, key, recording->function_count,
			     sizeof(*function) + strlen(function->name) +
				     strlen(function->package) + strlen(function->file))
			       ? ps_recording_add_function(recording, function)
			       : PS_NOWHERE;
	if (!recording->functions[position].line)
		recording->functions[position].line = function->line;
	if (!recording->functions[position].code && function->code)
		recording->functions[position].code = ps_strdup(function->code);
	recording->functions[position].processes |= function->processes;
	return position;
}

static bool find_text(struct ps_merger *merger, const char *text, uint32_t *number)
{
	struct ps_recording *recording = merger->recording;
	uint64_t key = ps_hash_text(ps_hash(merger->seed, TEXT), text);
	size_t position = ps_index_find(&merger->rows, key);

	if (position == PS_NOWHERE && admit(merger, key, recording->text_count, strlen(text))) {
		position = recording->text_count;
		*PS_APPEND(recording->texts, recording->text_count) = ps_strdup(text);
	}
	*number = (uint32_t)(position + 1);
	return position != PS_NOWHERE;
}

static bool find_labels(struct ps_merger *merger, const char *const *labels, uint32_t *number)
{
	struct ps_recording *recording = merger->recording;
	struct ps_label_set set = {0};
	bool any = false;

	for (size_t i = 0; labels && i < PS_LABELS; i++) {
		if (labels[i] && !find_text(merger, labels[i], &set.texts[i]))
			return false;
		any |= labels[i] != NULL;
	}
	if (!any)
		return true;

	uint64_t key = ps_hash_labels(ps_hash(merger->seed, LABELS), &set);
	size_t position = ps_index_find(&merger->rows, key);

	if (position == PS_NOWHERE && admit(merger, key, recording->label_set_count, 0)) {
		position = recording->label_set_count;
		*PS_APPEND(recording->label_sets, recording->label_set_count) = set;
	}
	*number = (uint32_t)(position + 1);
	return position != PS_NOWHERE;
}

static size_t find_path(struct ps_merger *merger, size_t parent, size_t function, int64_t line,
			const char *const *labels)
{
	struct ps_path path = {parent, (uint32_t)function, .line = line};

	if (function == PS_NOWHERE || !find_labels(merger, labels, &path.label_set))
		return PS_NOWHERE;

	uint64_t key = ps_hash_path(ps_hash(merger->seed, PATH), &path);
	size_t position = ps_index_find(&merger->rows, key);

	if (position == PS_NOWHERE && admit(merger, key, merger->recording->path_count, 0))
		position = ps_recording_add_path(merger->recording, &path);
	return position;
}

/* A root, whatever the budget: of FUNCTION, or if that is PS_NOWHERE of one that is called NAME. */
static size_t force_root(struct ps_merger *merger, size_t function, const char *name,
			 const char *const *labels)
{
	const struct ps_function named = {.name = (char *)name, .package = "", .file = ""};
	size_t budget = merger->budget;

	merger->budget = SIZE_MAX;
	if (function == PS_NOWHERE)
		function = ps_merge_function(merger, &named);

	size_t path = find_path(merger, PS_NOWHERE, function, 0, labels);

	merger->budget = budget;
	return path;
}

size_t ps_merge_root(struct ps_merger *merger, const char *name)
{
	return force_root(merger, PS_NOWHERE, name, NULL);
}

/* A site that is known keeps its values, and reasons and kinds are few enough to keep too. */
static size_t overflow(struct ps_merger *merger, size_t parent, size_t function,
		       const char *const *labels, const uint64_t *values)
{
	const char *kept[PS_LABELS] = {0};
	bool is_site = false;

	for (size_t i = 0; labels && i < PS_LABELS; i++) {
		kept[i] = labels[i] && i != PS_REASON && i != PS_EVENT ? PS_OTHER : labels[i];
		is_site |= labels[i] && parent == PS_NOWHERE;
	}
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_metrics[i].is_event)
			ps_recording_lose(merger->recording, "table_full", values[i]);
	return force_root(merger, is_site ? function : PS_NOWHERE, PS_OTHER, kept);
}

size_t ps_merge_sample(struct ps_merger *merger, size_t parent, size_t function, int64_t line,
		       const char *const *labels, const uint64_t *values)
{
	size_t path = find_path(merger, parent, function, line, labels);

	if (path == PS_NOWHERE)
		path = overflow(merger, parent, function, labels, values);
	ps_recording_count(merger->recording, path, values);
	return path;
}

size_t ps_merge_path(struct ps_merger *merger, size_t parent, size_t function,
		     const uint64_t *values)
{
	return ps_merge_sample(merger, parent, function, 0, NULL, values);
}

size_t ps_merge_event(struct ps_merger *merger, const struct ps_event *event)
{
	if (!event->name) {
		ps_recording_count(merger->recording, PS_NOWHERE, event->values);
		return PS_NOWHERE;
	}

	size_t site = ps_merge_function(merger, &(struct ps_function){.name = (char *)event->name,
								      .package = "",
								      .file = (char *)event->file,
								      .line = event->line});

	ps_merge_sample(merger, PS_NOWHERE, site, 0, event->labels, event->values);
	return site;
}

static uint64_t term(enum ps_metric metric, uint64_t value, bool subtract)
{
	if (!subtract)
		return value;
	return ps_metrics[metric].adds == PS_SUM ? -value : 0;
}

static void combine(struct ps_merger *merger, const struct ps_recording *other, bool subtract)
{
	struct ps_recording *recording = merger->recording;
	PS_AUTO_FREE size_t *functions = ps_alloc(other->function_count, sizeof(*functions));
	PS_AUTO_FREE size_t *paths = ps_alloc(other->path_count, sizeof(*paths));
	uint64_t totals[PS_METRICS], values[PS_METRICS];
	const char *labels[PS_LABELS];

	/* The totals may hold more than the paths do. */
	for (size_t i = 0; i < PS_METRICS; i++)
		totals[i] =
			ps_metric_add(i, recording->totals[i], term(i, other->totals[i], subtract));
	for (size_t i = 0; i < other->function_count; i++)
		functions[i] = ps_merge_function(merger, &other->functions[i]);
	for (size_t i = 0; i < other->path_count; i++) {
		const struct ps_path *path = &other->paths[i];

		for (size_t metric = 0; metric < PS_METRICS; metric++)
			values[metric] = term(metric, ps_value(other, i, metric), subtract);
		for (size_t label = 0; label < PS_LABELS; label++)
			labels[label] = ps_label(other, path, label);
		paths[i] = ps_merge_sample(
			merger, path->parent == PS_NOWHERE ? PS_NOWHERE : paths[path->parent],
			functions[path->function], path->line, labels, values);
	}
	memcpy(recording->totals, totals, sizeof(totals));
	ps_latency_combine(recording, other, paths, subtract);
	for (size_t i = 0; i < other->lost.count; i++) {
		const struct ps_count *loss = &other->lost.items[i];

		ps_recording_lose(recording, loss->name, subtract ? -loss->count : loss->count);
	}
}

void ps_subtract_recording(struct ps_merger *merger, const struct ps_recording *earlier)
{
	combine(merger, earlier, true);
}

void ps_merge_recording(struct ps_merger *merger, const struct ps_recording *other)
{
	struct ps_recording *recording = merger->recording;

	combine(merger, other, false);
	recording->rate = other->rate ? other->rate : recording->rate;
	recording->untimed |= other->untimed;
	recording->global_cache |= other->global_cache;
	recording->hits_unknown |= other->hits_unknown;
	for (size_t i = 0; i < other->notes.count; i++)
		ps_recording_note(recording, other->notes.items[i].name,
				  other->notes.items[i].count);
	for (size_t i = 0; i < other->silent_thread_count; i++) {
		const struct ps_silent_thread *thread = &other->silent_threads[i];

		ps_recording_add_silent_thread(recording, thread->pid, thread->tid, thread->cpu_ns,
					       thread->label, thread->file, thread->line);
	}
}

void ps_merge_remarks(struct ps_merger *merger, const struct ps_recording *other)
{
	struct ps_recording remarks = *other;

	ps_recording_copy_heading(merger->recording, other);
	remarks.function_count = remarks.path_count = 0;
	remarks.latency = NULL;
	ps_merge_recording(merger, &remarks);
}

void ps_merger_renew(struct ps_merger *merger)
{
	struct ps_recording *recording = merger->recording;
	PS_AUTO_RECORDING struct ps_recording apart = *recording;

	ps_merger_free(merger);
	*recording = (struct ps_recording){0};
	ps_recording_copy_heading(recording, &apart);
	ps_merge_recording(merger, &apart);
	recording->listing = apart.listing;
	recording->listing_count = apart.listing_count;
	apart.listing = NULL;
	apart.listing_count = 0;
}

static int by_cpu(const void *left_item, const void *right_item)
{
	const struct ps_silent_thread *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->cpu_ns, left->cpu_ns);

	return order ? order : PS_COMPARE(left->tid, right->tid);
}

void ps_recording_settle(struct ps_recording *recording)
{
	for (size_t i = 0; recording->untimed && i < PS_METRICS; i++) {
		if (ps_metrics[i].unit == PS_NANOSECONDS) {
			free(recording->values[i]);
			recording->values[i] = NULL;
			recording->totals[i] = 0;
		}
	}
	ps_sort(recording->silent_threads, recording->silent_thread_count,
		sizeof(*recording->silent_threads), by_cpu);
	if (ps_rename_generated(recording)) {
		PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(recording, SIZE_MAX);

		ps_merger_renew(&merger);
	}
}
