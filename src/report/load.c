#include "report/load.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "model/tree.h"
#include "report/json.h"
#include "report/fields.h"

#define MAX_SIZE ((size_t)PS_MAX_RECORDING_MB << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

	for (size_t i = 0; i < count && !fields->wrong; i++) {
		json_object *parent = json_object_array_get_idx(parents, i);
		bool root = json_object_is_type(parent, json_type_int) &&
			    json_object_get_int64(parent) == -1;
		size_t above = root ? PS_NOWHERE : ps_as_count(fields, parent, "parent");
		size_t function =
			ps_as_count(fields, json_object_array_get_idx(functions, i), "function");

		if (!root && above >= i)
			ps_field_is_wrong(fields, "parent");
		if (function >= recording->function_count)
			ps_field_is_wrong(fields, "function");
		ps_recording_add_path(recording, above, function);
	}
	for (size_t metric = 0; metric < ps_metric_count(recording->kind); metric++) {
		const char *key = ps_metric_names[metric];
		json_object *values = column(fields, tree, key, count);

		for (size_t i = 0; i < recording->path_count && !fields->wrong; i++)
			recording->paths[i].own[metric] =
				ps_as_count(fields, json_object_array_get_idx(values, i), key);
	}
}

static void read_calls(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	json_object *functions = ps_get(fields, root, "functions", json_type_array, true);

	for (size_t i = 0; i < ps_length(functions) && !fields->wrong; i++)
		read_function(fields, json_object_array_get_idx(functions, i),
			      PS_APPEND(recording->functions, recording->function_count));
	read_tree(fields, ps_get(fields, root, "tree", json_type_object, true), recording);
	if (!fields->wrong)
		ps_tree_sum(recording);
}

static void read_site(struct ps_fields *fields, json_object *object, struct ps_cache_site *site)
{
	site->file = ps_get_text(fields, object, "file", true);
	site->line = ps_get_line(fields, object);
	site->method = ps_get_text(fields, object, "method", true);
	site->hits = ps_get_count(fields, object, "hits");
	site->misses = ps_get_count(fields, object, "misses");
	ps_get_tally(fields, object, "reasons", &site->reasons);
	ps_get_tally(fields, object, "classes", &site->classes);
	if (json_object_object_get(object, "code"))
		site->code = ps_get_text(fields, object, "code", true);
}

static void read_cache(struct ps_fields *fields, json_object *root, struct ps_recording *recording)
{
	PS_AUTO_FREE char *cache = ps_get_text(fields, root, "cache", true);
	json_object *sites = ps_get(fields, root, "sites", json_type_array, true);
	json_object *clears = ps_get(fields, root, "invalidations", json_type_array, true);

	recording->global_cache = strcmp(cache, "global") == 0;
	recording->hits_unknown = !json_object_object_get(root, "hits");
	recording->hits = recording->hits_unknown ? 0 : ps_get_count(fields, root, "hits");
	recording->misses = ps_get_count(fields, root, "misses");
	for (size_t i = 0; i < ps_length(sites) && !fields->wrong; i++)
		read_site(fields, json_object_array_get_idx(sites, i),
			  PS_APPEND(recording->sites, recording->site_count));
	for (size_t i = 0; i < ps_length(clears) && !fields->wrong; i++) {
		json_object *object = json_object_array_get_idx(clears, i);
		struct ps_invalidation *item =
			PS_APPEND(recording->invalidations, recording->invalidation_count);

		item->class_name = ps_get_text(fields, object, "class", true);
		item->method = ps_get_text(fields, object, "method", true);
		item->file = ps_get_text(fields, object, "file", true);
		item->line = ps_get_line(fields, object);
		item->count = ps_get_count(fields, object, "count");
	}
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

static char *read_recording(json_object *root, struct ps_recording *recording)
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
	while (recording->kind < PS_KIND_FLOW && strcmp(kind, ps_kind_names[recording->kind]) != 0)
		recording->kind++;
	if (recording->kind == PS_KIND_FLOW)
		return ps_format("is a recording of %s: give one of calls, faults or cache", kind);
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
	if (recording->kind == PS_KIND_CACHE)
		read_cache(&fields, root, recording);
	else
		read_calls(&fields, root, recording);
	return fields.wrong ? ps_format("is damaged: a \"%s\" in it is missing or wrong; copy or "
					"record it again",
					fields.wrong)
			    : NULL;
}

char *ps_recording_parse(const char *text, size_t size, struct ps_recording *recording)
{
	size_t mark = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
	json_tokener *tokener = json_tokener_new();

	if (!tokener)
		return ps_strdup("does not fit in memory");
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);

	json_object *root = json_tokener_parse_ex(tokener, text + mark, (int)(size - mark));
	enum json_tokener_error error = json_tokener_get_error(tokener);
	char *fault;

	if (error == json_tokener_continue)
		fault = ps_strdup("is empty or truncated: copy or record it again");
	else if (error != json_tokener_success)
		fault = ps_format(
			"is not JSON (%s at byte %zu): give a file that -o FILE.json wrote",
			json_tokener_error_desc(error), json_tokener_get_parse_end(tokener) + mark);
	else
		fault = read_recording(root, recording);
	json_object_put(root);
	json_tokener_free(tokener);
	return fault;
}

/* A pipe gets a buffer of the greatest size, whose pages cost nothing until they are written. */
int ps_recording_load(const char *path, struct ps_recording *recording)
{
	PS_AUTO_FCLOSE FILE *file =
		strcmp(path, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
	struct stat status;

	if (!file || fstat(fileno(file), &status) < 0)
		return ps_fail("cannot read %s: %s", path, strerror(errno));

	size_t room = S_ISREG(status.st_mode) ? (size_t)status.st_size : MAX_SIZE;
	PS_AUTO_FREE char *text = room > MAX_SIZE ? NULL : ps_alloc(room + 1, 1);
	size_t size = text ? fread(text, 1, room + 1, file) : room;

	if (ferror(file))
		return ps_fail("cannot read %s: %s", path, strerror(errno));
	if (!text || size > MAX_SIZE)
		return ps_fail("%s is past the limit of %d MB: record with a smaller --table-size",
			       path, PS_MAX_RECORDING_MB);

	PS_AUTO_FREE char *fault = ps_recording_parse(text, size, recording);

	return fault ? ps_fail("%s %s", path, fault) : 0;
}
