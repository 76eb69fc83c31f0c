#include "report/read.h"

#include <string.h>

#include "model/merge.h"
#include "report/columns.h"
#include "report/json.h"
#include "report/latency/read.h"

enum list {
	FUNCTIONS,
	TEXTS,
	LISTING,
	SITES,
	INVALIDATIONS,
	LISTS,
};

/* The kind may come last, so all is read that might be needed, and each part has its own verdict.
 */
struct reading {
	struct ps_recording *recording;
	struct ps_merger sites; /* of a recording of their own */
	json_object *root;	/* with the members that are small */
	struct ps_columns columns;
	struct ps_fields verdicts[LISTS];
	bool has[LISTS];
};

/* A function's figures are not read, since they follow from the tree. */
static void read_function(struct ps_fields *fields, json_object *object, struct reading *reading)
{
	struct ps_function *function =
		PS_APPEND(reading->recording->functions, reading->recording->function_count);

	ps_get_function(fields, object, function);
}

static void read_text(struct ps_fields *fields, json_object *value, struct reading *reading)
{
	*PS_APPEND(reading->recording->texts, reading->recording->text_count) =
		ps_as_text(fields, value, "texts");
}

static void read_source_line(struct ps_fields *fields, json_object *object, struct reading *reading)
{
	struct ps_source_line *line =
		PS_APPEND(reading->recording->listing, reading->recording->listing_count);

	line->file = ps_get_text(fields, object, "file", true);
	line->line = ps_get_line(fields, object);
	line->code = ps_get_text(fields, object, "code", true);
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
static void read_site(struct ps_fields *fields, json_object *object, struct reading *reading)
{
	struct ps_merger *merger = &reading->sites;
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
			      struct reading *reading)
{
	PS_AUTO_FREE char *class_name = ps_get_text(fields, object, "class", true);
	PS_AUTO_FREE char *method = ps_get_text(fields, object, "method", true);
	PS_AUTO_FREE char *file = ps_get_text(fields, object, "file", true);
	struct ps_event event = {method, file, ps_get_line(fields, object),
				 .labels[PS_CLASS] = class_name};

	event.values[PS_INVALIDATIONS] = ps_get_count(fields, object, "count");
	ps_merge_event(&reading->sites, &event);
}

static const struct {
	const char *key;
	void (*read)(struct ps_fields *fields, json_object *element, struct reading *reading);
} lists[LISTS] = {
	{"functions", read_function},	      {"texts", read_text},
	{"listing", read_source_line},	      {"sites", read_site},
	{"invalidations", read_invalidation},
};

/* The sites of other kinds follow from their trees. They fail at once, and the rest is skipped. */
static void read_list(struct ps_scan *scan, enum list list, struct reading *reading)
{
	struct ps_fields *verdict = &reading->verdicts[list];

	if (reading->has[list] || !ps_scan_enter(scan, '[')) {
		ps_field_is_wrong(verdict, lists[list].key);
		ps_scan_skip(scan);
		return;
	}
	reading->has[list] = true;
	for (size_t count = 0; ps_scan_element(scan, count); count++) {
		json_object *element = verdict->wrong ? NULL : ps_scan_value(scan);

		if (verdict->wrong)
			ps_scan_skip(scan);
		else
			lists[list].read(verdict, element, reading);
		json_object_put(element);
	}
}

static void read_member(struct ps_scan *scan, const char *key, struct reading *reading)
{
	enum list list = 0;

	while (list < LISTS && strcmp(key, lists[list].key) != 0)
		list++;
	if (list < LISTS)
		read_list(scan, list, reading);
	else if (strcmp(key, "tree") == 0)
		ps_columns_read(&reading->columns, scan, reading->recording);
	else if (strcmp(key, "lines") == 0 || strcmp(key, "holders") == 0)
		ps_scan_skip(scan);
	else
		json_object_object_add(reading->root, key, ps_scan_value(scan));
}

static void require(struct ps_fields *fields, const struct reading *reading, enum list list)
{
	if (reading->verdicts[list].wrong || (!reading->has[list] && list != LISTING))
		ps_field_is_wrong(fields, reading->verdicts[list].wrong
						  ? reading->verdicts[list].wrong
						  : lists[list].key);
}

static void finish_tree(struct ps_fields *fields, struct reading *reading)
{
	struct ps_recording *recording = reading->recording;

	require(fields, reading, FUNCTIONS);
	if (ps_kinds[recording->kind].is_sampled)
		recording->rate = (uint32_t)ps_as_number(
			fields, json_object_object_get(reading->root, "rate"), "rate", 1,
			INT32_MAX);
	if (ps_kinds[recording->kind].has_lines) {
		require(fields, reading, TEXTS);
		require(fields, reading, LISTING);
	}
	ps_columns_check(&reading->columns, fields, recording);
	if (recording->kind == PS_KIND_LATENCY && !fields->wrong)
		ps_read_latency(fields, reading->root, recording);
}

static void finish_sites(struct ps_fields *fields, struct reading *reading)
{
	struct ps_recording *recording = reading->recording;
	json_object *root = reading->root;
	PS_AUTO_FREE char *cache = ps_get_text(fields, root, "cache", true);

	ps_recording_free(recording);
	*recording = *reading->sites.recording;
	*reading->sites.recording = (struct ps_recording){0};
	require(fields, reading, SITES);
	require(fields, reading, INVALIDATIONS);
	recording->global_cache = strcmp(cache, "global") == 0;
	recording->hits_unknown = !json_object_object_get(root, "hits");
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

static void read_origin(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	json_object *labels = ps_get(fields, root, "labels", json_type_object, false);
	PS_AUTO_FREE char *trace = ps_get_text(fields, root, "trace", false);
	char *end;

	if (labels) {
		json_object_object_foreach(labels, key, value)
		{
			PS_AUTO_FREE char *text = ps_as_text(fields, value, "labels");

			if (ps_tags_add(&recording->tags, key, text))
				ps_field_is_wrong(fields, "labels");
		}
	}
	recording->trace = strtoull(trace, &end, 16);
	if (*end)
		ps_field_is_wrong(fields, "trace");
	if (recording->trace)
		recording->period = ps_get_count(fields, root, "period");
	if (json_object_object_get(root, "merged"))
		recording->merged = ps_get_count(fields, root, "merged");
}

static char *finish(struct reading *reading)
{
	struct ps_recording *recording = reading->recording;
	json_object *root = reading->root;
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
	if (ps_kinds[recording->kind].shape == PS_SITES)
		finish_sites(&fields, reading);
	else
		finish_tree(&fields, reading);
	read_origin(&fields, root, recording);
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
	return fields.wrong ? ps_format("is damaged: a \"%s\" in it is missing or wrong; copy or "
					"record it again",
					fields.wrong)
			    : NULL;
}

char *ps_recording_read(struct ps_scan *scan, struct ps_recording *recording)
{
	PS_AUTO_RECORDING struct ps_recording sites = {.kind = PS_KIND_CACHE};
	struct reading reading = {recording, ps_merger_new(&sites, SIZE_MAX),
				  .root = json_object_new_object()};
	const char *key;

	if (!reading.root)
		return ps_strdup("does not fit in memory");
	ps_scan_begin(scan);
	if (ps_scan_enter(scan, '{'))
		for (size_t count = 0; (key = ps_scan_member(scan, count)); count++)
			read_member(scan, key, &reading);
	else
		json_object_put(ps_scan_value(scan));
	ps_scan_end(scan);
	ps_merger_free(&reading.sites);

	char *fault = scan->fault ? ps_strdup(scan->fault) : finish(&reading);

	json_object_put(reading.root);
	return fault;
}
