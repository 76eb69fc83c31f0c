/* Rows are told apart by a randomly seeded hash of 64 bits, as in the kernel's tables. */
#include "model/merge.h"

#include <string.h>

enum row {
	FUNCTION = 1,
	PATH,
	SITE,
	CLASS,
	INVALIDATION,
};

#define ROW_SIZE 96 /* with its share of the index */

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
	return hash ^ hash >> 32;
}

/* Adds the length of TEXT to *SIZE. */
static uint64_t mix_text(uint64_t hash, const char *text, size_t *size)
{
	size_t length = strlen(text);

	for (size_t at = 0; at < length; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, text + at, length - at < sizeof(word) ? length - at : sizeof(word));
		hash = mix(hash, word);
	}
	*size += length;
	return mix(hash, length);
}

static uint64_t key_of(const struct ps_merger *merger, enum row row, uint64_t one, uint64_t two)
{
	return mix(mix(mix(merger->seed, row), one), two);
}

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

/* Ruby tells where a method starts only at its entry, so its line is no part of its name. */
size_t ps_merge_function(struct ps_merger *merger, const struct ps_function *function)
{
	struct ps_recording *recording = merger->recording;
	uint64_t kind = function->language * 4U + function->native * 2U + function->singleton;
	uint64_t key = key_of(merger, FUNCTION, kind,
			      function->language == PS_IN_RUBY ? 0 : (uint64_t)function->line);
	size_t size = sizeof(*function);

	key = mix_text(mix_text(key, function->name, &size), function->package, &size);
	key = mix_text(key, function->file, &size);

	size_t position = ps_index_find(&merger->rows, key);

	if (position == PS_NOWHERE)
		return admit(merger, key, recording->function_count, size)
			       ? ps_recording_add_function(recording, function)
			       : PS_NOWHERE;
	if (!recording->functions[position].line)
		recording->functions[position].line = function->line;
	return position;
}

static size_t path_of(struct ps_merger *merger, size_t parent, size_t function)
{
	uint64_t key = key_of(merger, PATH, parent, function);
	size_t path = ps_index_find(&merger->rows, key);

	if (path == PS_NOWHERE && function != PS_NOWHERE &&
	    admit(merger, key, merger->recording->path_count, 0))
		path = ps_recording_add_path(merger->recording, parent, function);
	return path;
}

size_t ps_merge_root(struct ps_merger *merger, const char *name)
{
	const struct ps_function function = {.name = (char *)name, .package = "", .file = ""};
	size_t budget = merger->budget;

	merger->budget = SIZE_MAX;

	size_t path = path_of(merger, PS_NOWHERE, ps_merge_function(merger, &function));

	merger->budget = budget;
	return path;
}

size_t ps_merge_path(struct ps_merger *merger, size_t parent, size_t function, const uint64_t *own)
{
	size_t path = path_of(merger, parent, function);

	if (path == PS_NOWHERE) {
		path = ps_merge_root(merger, PS_OTHER);
		ps_recording_lose(merger->recording, "table_full", own[PS_CALLS] + own[PS_RETURNS]);
	}
	for (size_t i = 0; i < PS_METRICS; i++)
		merger->recording->paths[path].own[i] += own[i];
	return path;
}

static void merge_class(struct ps_merger *merger, size_t site, const struct ps_count *item)
{
	struct ps_tally *classes = &merger->recording->sites[site].classes;
	size_t size = 0;
	uint64_t key = mix_text(key_of(merger, CLASS, site, 0), item->name, &size);
	size_t position = ps_index_find(&merger->rows, key);

	if (position != PS_NOWHERE) {
		classes->items[position].count += item->count;
	} else if (admit(merger, key, classes->count, size)) {
		ps_tally_append(classes, item->name, item->count);
	} else {
		ps_tally_add(classes, PS_OTHER, item->count);
		ps_recording_lose(merger->recording, "table_full", item->count);
	}
}

static size_t site_of(struct ps_merger *merger, const char *file, int64_t line, const char *method)
{
	struct ps_recording *recording = merger->recording;
	size_t size = sizeof(*recording->sites);
	uint64_t key = key_of(merger, SITE, (uint64_t)line, 0);

	key = mix_text(mix_text(key, file, &size), method, &size);

	size_t position = ps_index_find(&merger->rows, key);

	if (position != PS_NOWHERE || !admit(merger, key, recording->site_count, size))
		return position;
	*PS_APPEND(recording->sites, recording->site_count) = (struct ps_cache_site){
		.file = ps_strdup(file), .method = ps_strdup(method), .line = line};
	return recording->site_count - 1;
}

void ps_merge_site(struct ps_merger *merger, const struct ps_cache_site *site)
{
	struct ps_recording *recording = merger->recording;
	size_t position = site_of(merger, site->file, site->line, site->method);
	bool placed = position != PS_NOWHERE;

	if (!placed) {
		size_t budget = merger->budget;

		merger->budget = SIZE_MAX;
		position = site_of(merger, "", 0, PS_OTHER);
		merger->budget = budget;
		ps_recording_lose(recording, "table_full", site->hits + site->misses);
	}
	recording->hits += site->hits;
	recording->misses += site->misses;
	recording->sites[position].hits += site->hits;
	recording->sites[position].misses += site->misses;
	for (size_t i = 0; i < site->reasons.count; i++)
		ps_tally_add(&recording->sites[position].reasons, site->reasons.items[i].name,
			     site->reasons.items[i].count);
	for (size_t i = 0; placed && i < site->classes.count; i++)
		merge_class(merger, position, &site->classes.items[i]);
}

void ps_merge_invalidation(struct ps_merger *merger, const struct ps_invalidation *invalidation)
{
	struct ps_recording *recording = merger->recording;
	uint64_t key = key_of(merger, INVALIDATION, (uint64_t)invalidation->line, 0);
	size_t size = 0;

	key = mix_text(mix_text(key, invalidation->class_name, &size), invalidation->method, &size);
	key = mix_text(key, invalidation->file, &size);

	size_t position = ps_index_find(&merger->rows, key);

	if (position != PS_NOWHERE)
		recording->invalidations[position].count += invalidation->count;
	else if (!admit(merger, key, recording->invalidation_count, size))
		ps_recording_lose(recording, "table_full", invalidation->count);
	else
		*PS_APPEND(recording->invalidations, recording->invalidation_count) =
			(struct ps_invalidation){
				.class_name = ps_strdup(invalidation->class_name),
				.method = ps_strdup(invalidation->method),
				.file = ps_strdup(invalidation->file),
				.line = invalidation->line,
				.count = invalidation->count,
			};
}

void ps_merge_event(struct ps_merger *merger, const struct ps_event *event)
{
	const uint64_t *values = event->values;
	char *class_name = (char *)event->labels[PS_CLASS];
	struct ps_count class = {class_name, values[PS_LOOKUPS]};
	struct ps_count reason = {(char *)event->labels[PS_REASON], values[PS_MISSES]};

	if (!event->name) {
		merger->recording->hits += values[PS_HITS];
		merger->recording->misses += values[PS_MISSES];
	} else if (values[PS_INVALIDATIONS]) {
		ps_merge_invalidation(merger,
				      &(struct ps_invalidation){class_name, (char *)event->name,
								(char *)event->file, event->line,
								values[PS_INVALIDATIONS]});
	} else {
		ps_merge_site(merger, &(struct ps_cache_site){
					      .file = (char *)event->file,
					      .method = (char *)event->name,
					      .line = event->line,
					      .hits = values[PS_HITS],
					      .misses = values[PS_MISSES],
					      .reasons = {&reason, reason.name && reason.count},
					      .classes = {&class, class.name && class.count}});
	}
}

void ps_merge_recording(struct ps_merger *merger, const struct ps_recording *other)
{
	struct ps_recording *recording = merger->recording;
	PS_AUTO_FREE size_t *functions = ps_alloc(other->function_count, sizeof(*functions));
	PS_AUTO_FREE size_t *paths = ps_alloc(other->path_count, sizeof(*paths));
	uint64_t hits = recording->hits + other->hits, misses = recording->misses + other->misses;

	for (size_t i = 0; i < other->function_count; i++)
		functions[i] = ps_merge_function(merger, &other->functions[i]);
	for (size_t i = 0; i < other->path_count; i++) {
		const struct ps_path *path = &other->paths[i];

		paths[i] = ps_merge_path(
			merger, path->parent == PS_NOWHERE ? PS_NOWHERE : paths[path->parent],
			functions[path->function], path->own);
	}
	for (size_t i = 0; i < other->site_count; i++)
		ps_merge_site(merger, &other->sites[i]);
	for (size_t i = 0; i < other->invalidation_count; i++)
		ps_merge_invalidation(merger, &other->invalidations[i]);
	for (size_t i = 0; i < other->lost.count; i++)
		ps_recording_lose(recording, other->lost.items[i].name, other->lost.items[i].count);
	for (size_t i = 0; i < other->notes.count; i++)
		ps_recording_note(recording, other->notes.items[i].name,
				  other->notes.items[i].count);
	for (size_t i = 0; i < other->silent_thread_count; i++) {
		const struct ps_silent_thread *thread = &other->silent_threads[i];

		ps_recording_add_silent_thread(recording, thread->pid, thread->tid, thread->cpu_ns,
					       thread->label, thread->file, thread->line);
	}
	/* The totals may hold more than the sites do. */
	recording->hits = hits;
	recording->misses = misses;
}
