#include "report/read.h"

#include <string.h>
#include <strings.h>

#include "model/merge.h"
#include "report/fields.h"
#include "report/json.h"
#include "report/latency/read.h"

/* A function's figures are not read, since they follow from the tree. */
static void read_function(struct ps_fields *fields, json_object *object,
			  struct ps_function *function)
{
	PS_AUTO_FREE char *language = ps_get_text(fields, object, "language", false);

	function->name = ps_get_text(fields, object, "name", true);
	function->package = ps_get_text(fields, object, "package", true);
	function->file = ps_get_text(fields, object, "file", true);
	function->line = ps_get_line(fields, object);
	function->native = ps_get_flag(fields, object, "native");
	function->singleton = ps_get_flag(fields, object, "singleton");
	if (strcasecmp(language, "perl") == 0)
		function->language = PS_IN_PERL;
	else if (strcasecmp(language, "ruby") == 0)
		function->language = PS_IN_RUBY;
	else if (*language)
		ps_field_is_wrong(fields, "language");
	function->label = ps_function_label(function);
}

static json_object *column(struct ps_fields *fields, json_object *tree, const char *key,
			   size_t length)
{
	json_object *array = ps_get(fields, tree, key, json_type_array, true);

	if (ps_length(array) != length)
		ps_field_is_wrong(fields, key);
	return array;
}

static void read_tree(struct ps_fields *fields, json_object *tree, struct ps_recording *recording)
{
	json_object *parents = ps_get(fields, tree, "parent", json_type_array, true);
	size_t count = ps_length(parents);
	json_object *functions = column(fields, tree, "function", count);
	json_object *columns[PS_METRICS] = {0};

	for (size_t metric = 0; metric < PS_METRICS; metric++)
		if (ps_json_has(recording->kind, metric))
			columns[metric] = column(fields, tree, ps_metrics[metric].name, count);
	for (size_t i = 0; i < count && !fields->wrong; i++) {
		size_t above = (size_t)ps_as_number(fields, json_object_array_get_idx(parents, i),
						    "parent", -1, (int64_t)i - 1);
		size_t function =
			(size_t)ps_as_number(fields, json_object_array_get_idx(functions, i),
					     "function", 0, (int64_t)recording->function_count - 1);
		uint64_t values[PS_METRICS] = {0};

		for (size_t metric = 0; metric < PS_METRICS; metric++)
			if (columns[metric])
				values[metric] = ps_as_count(
					fields, json_object_array_get_idx(columns[metric], i),
					ps_metrics[metric].name);
		ps_recording_add_path(recording,
				      &(struct ps_path){.parent = above, .function = function});
		ps_recording_count(recording, i, values);
	}
}

static void read_locations(struct ps_fields *fields, json_object *tree,
			   struct ps_recording *recording)
{
	json_object *lines = column(fields, tree, "line", recording->path_count);

	for (size_t i = 0; i < recording->path_count && !fields->wrong; i++)
		recording->paths[i].line = ps_as_number(fields, json_object_array_get_idx(lines, i),
							"line", INT32_MIN, UINT32_MAX);
	for (size_t label = 0; label < PS_LABELS; label++) {
		const char *key = ps_label_names[label];
		json_object *texts = json_object_object_get(tree, key)
					     ? column(fields, tree, key, recording->path_count)
					     : NULL;

		for (size_t i = 0; i < ps_length(texts) && !fields->wrong; i++)
			recording->paths[i].labels[label] =
				(uint32_t)(1 + ps_as_number(fields,
							    json_object_array_get_idx(texts, i),
							    key, -1,
							    (int64_t)recording->text_count - 1));
	}
}

static void read_samples(struct ps_fields *fields, json_object *root,
			 struct ps_recording *recording)
{
	json_object *texts = ps_get(fields, root, "texts", json_type_array, true);
	json_object *listing = ps_get(fields, root, "listing", json_type_array, false);

	if (ps_kinds[recording->kind].is_sampled)
		recording->rate = (uint32_t)ps_as_number(
			fields, json_object_object_get(root, "rate"), "rate", 1, INT32_MAX);
	for (size_t i = 0; i < ps_length(texts) && !fields->wrong; i++)
		*PS_APPEND(recording->texts, recording->text_count) =
			ps_as_text(fields, json_object_array_get_idx(texts, i), "texts");
	read_locations(fields, json_object_object_get(root, "tree"), recording);
	for (size_t i = 0; i < ps_length(listing) && !fields->wrong; i++) {
		json_object *object = json_object_array_get_idx(listing, i);
		struct ps_source_line *line =
			PS_APPEND(recording->listing, recording->listing_count);

		line->file = ps_get_text(fields, object, "file", true);
		line->line = ps_get_line(fields, object);
		line->code = ps_get_text(fields, object, "code", true);
	}
}

static void read_calls(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	json_object *functions = ps_get(fields, root, "functions", json_type_array, true);

	for (size_t i = 0; i < ps_length(functions) && !fields->wrong; i++)
		read_function(fields, json_object_array_get_idx(functions, i),
			      PS_APPEND(recording->functions, recording->function_count));
	read_tree(fields, ps_get(fields, root, "tree", json_type_object, true), recording);
	if (ps_kinds[recording->kind].has_lines)
		read_samples(fields, root, recording);
	if (recording->kind == PS_KIND_LATENCY)
		ps_read_latency(fields, root, recording);
}

/* Adds a value under each name of a tally, and returns their sum. */
static uint64_t read_labelled(struct ps_fields *fields, json_object *object, const char *key,
			      struct ps_merger *merger, struct ps_event site, enum ps_label label,
			      enum ps_metric metric)
{
	PS_CLEANUP(ps_tally_free) struct ps_tally tally = {0};
	uint64_t sum = 0;

	ps_get_tally(fields, object, key, &tally);
	for (size_t i = 0; i < tally.count; i++) {
		site.labels[label] = tally.items[i].name;
		sum += site.values[metric] = tally.items[i].count;
		ps_merge_event(merger, &site);
	}
	return sum;
}

/* The file does not say which classes missed for which reason, so those become separate paths. */
static void read_site(struct ps_fields *fields, json_object *object, struct ps_merger *merger)
{
	PS_AUTO_FREE char *file = ps_get_text(fields, object, "file", true);
	PS_AUTO_FREE char *method = ps_get_text(fields, object, "method", true);
	struct ps_event site = {.name = method, .file = file, .line = ps_get_line(fields, object)};
	uint64_t explained =
		read_labelled(fields, object, "reasons", merger, site, PS_REASON, PS_MISSES);

	read_labelled(fields, object, "classes", merger, site, PS_CLASS, PS_LOOKUPS);
	for (size_t metric = 0; metric < PS_METRICS; metric++)
		if (ps_json_has(merger->recording->kind, metric))
			site.values[metric] = ps_get_count(fields, object, ps_metrics[metric].name);
	site.values[PS_MISSES] -= explained;

	size_t position = ps_merge_event(merger, &site);
	char **code = &merger->recording->functions[position].code;

	if (!*code && json_object_object_get(object, "code"))
		*code = ps_get_text(fields, object, "code", true);
}

static void read_invalidation(struct ps_fields *fields, json_object *object,
			      struct ps_merger *merger)
{
	PS_AUTO_FREE char *class_name = ps_get_text(fields, object, "class", true);
	PS_AUTO_FREE char *method = ps_get_text(fields, object, "method", true);
	PS_AUTO_FREE char *file = ps_get_text(fields, object, "file", true);
	struct ps_event event = {method, file, ps_get_line(fields, object),
				 .labels[PS_CLASS] = class_name};

	event.values[PS_INVALIDATIONS] = ps_get_count(fields, object, "count");
	ps_merge_event(merger, &event);
}

static void read_cache(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(recording, SIZE_MAX);
	PS_AUTO_FREE char *cache = ps_get_text(fields, root, "cache", true);
	json_object *sites = ps_get(fields, root, "sites", json_type_array, true);
	json_object *clears = ps_get(fields, root, "invalidations", json_type_array, true);

	recording->global_cache = strcmp(cache, "global") == 0;
	recording->hits_unknown = !json_object_object_get(root, "hits");
	for (size_t i = 0; i < ps_length(sites) && !fields->wrong; i++)
		read_site(fields, json_object_array_get_idx(sites, i), &merger);
	for (size_t i = 0; i < ps_length(clears) && !fields->wrong; i++)
		read_invalidation(fields, json_object_array_get_idx(clears, i), &merger);
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_json_has(recording->kind, i))
			recording->totals[i] =
				ps_is_known(recording, i)
					? ps_get_count(fields, root, ps_metrics[i].name)
					: 0;
}

static void read_notes(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	json_object *threads = ps_get(fields, root, "silent_threads", json_type_array, false);

	if (json_object_object_get(root, "notes"))
		ps_get_tally(fields, root, "notes", &recording->notes);
	for (size_t i = 0; i < ps_length(threads) && !fields->wrong; i++) {
		json_object *object = json_object_array_get_idx(threads, i);
		PS_AUTO_FREE char *label = ps_get_text(fields, object, "label", true);
		PS_AUTO_FREE char *file = ps_get_text(fields, object, "file", true);

		ps_recording_add_silent_thread(recording, ps_get_count(fields, object, "pid"),
					       ps_get_count(fields, object, "tid"),
					       ps_get_count(fields, object, "cpu_ns"), label, file,
					       ps_get_line(fields, object));
	}
}

char *ps_recording_read(json_object *root, struct ps_recording *recording)
{
	struct ps_fields fields = {0};
	uint64_t format = ps_get_count(&fields, root, "format");
	PS_AUTO_FREE char *kind = ps_get_text(&fields, root, "kind", true);

	if (format > PS_JSON_FORMAT)
		return ps_format(
			"has format %llu, and this probesmith reads format %d: use a newer "
			"probesmith",
			(unsigned long long)format, PS_JSON_FORMAT);
	if (fields.wrong || !format)
		return ps_strdup(
			"is not a recording: make one with `probesmith calls -o FILE.json`");
	while (recording->kind < PS_KINDS && strcmp(kind, ps_kinds[recording->kind].name) != 0)
		recording->kind++;
	if (recording->kind == PS_KINDS || ps_kinds[recording->kind].shape == PS_STREAM)
		return ps_format(
			"is a recording of %s: give one that a counting or sampling command wrote",
			kind);
	recording->source = ps_get_text(&fields, root, "source", true);
	recording->target = ps_get_text(&fields, root, "target", true);
	recording->started = (int64_t)ps_get_count(&fields, root, "started");
	recording->duration_ns = ps_get_count(&fields, root, "duration_ns");
	ps_get_tally(&fields, root, "lost", &recording->lost);
	if (!ps_get_flag(&fields, root, "exact") && !recording->lost.count)
		ps_recording_lose(recording, "unknown", 1);
	read_notes(&fields, root, recording);
	recording->untimed = ps_get(&fields, root, "timed", json_type_boolean, false) &&
			     !ps_get_flag(&fields, root, "timed");
	if (ps_kinds[recording->kind].shape == PS_SITES)
		read_cache(&fields, root, recording);
	else
		read_calls(&fields, root, recording);
	return fields.wrong ? ps_format("is damaged: a \"%s\" in it is missing or wrong; copy or "
					"record it again",
					fields.wrong)
			    : NULL;
}
