/* Written as a stream, since a tree of JSON objects would be many times the recording's size. */
#include "report/json.h"

#include <inttypes.h>

#include "report/report.h"

/* The model's strings hold no control character. Without "<" the text is safe inside a page too. */
static void write_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', out);
		if (*text == '<')
			fputs("\\u003c", out);
		else
			putc_unlocked(*text, out);
	}
	putc_unlocked('"', out);
}

static void write_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": ", key);
	write_string(out, text);
}

static void write_count(FILE *out, const char *key, uint64_t count)
{
	fprintf(out, ", \"%s\": %" PRIu64, key, count);
}

static void write_place(FILE *out, const char *file, int64_t line)
{
	fputs("\"file\": ", out);
	write_string(out, file);
	fprintf(out, ", \"line\": %" PRId64, line);
}

static void write_tally(FILE *out, const char *key, const struct ps_tally *tally)
{
	fprintf(out, ", \"%s\": {", key);
	for (size_t i = 0; i < tally->count; i++) {
		fputs(i ? ", " : "", out);
		write_string(out, tally->items[i].name);
		fprintf(out, ": %" PRIu64, tally->items[i].count);
	}
	fputc('}', out);
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

void ps_json_begin(FILE *out, const struct ps_recording *recording)
{
	fprintf(out, "{\"format\": %d", PS_JSON_FORMAT);
	write_text(out, "kind", ps_kind_names[recording->kind]);
	write_text(out, "source", recording->source);
	write_text(out, "target", recording->target);
	fprintf(out, ", \"started\": %" PRId64, recording->started);
}

void ps_json_outcome(FILE *out, const struct ps_recording *recording)
{
	fprintf(out, ",\n \"duration_ns\": %" PRIu64 ", \"exact\": %s", recording->duration_ns,
		truth(!recording->lost.count));
	write_tally(out, "lost", &recording->lost);
	if (recording->notes.count)
		write_tally(out, "notes", &recording->notes);
	for (size_t i = 0; i < recording->silent_thread_count; i++) {
		const struct ps_silent_thread *thread = &recording->silent_threads[i];

		fputs(i ? ",\n  {" : ",\n \"silent_threads\": [\n  {", out);
		write_place(out, thread->file, thread->line);
		write_text(out, "label", thread->label);
		write_count(out, "pid", thread->pid);
		write_count(out, "tid", thread->tid);
		write_count(out, "cpu_ns", thread->cpu_ns);
		fputs(i + 1 < recording->silent_thread_count ? "}" : "}]", out);
	}
}

void ps_json_function(FILE *out, const struct ps_function *function)
{
	static const char *const languages[] = {"null", "\"perl\"", "\"ruby\""};

	fputs("\"name\": ", out);
	write_string(out, function->name);
	write_text(out, "package", function->package);
	fputs(", ", out);
	write_place(out, function->file, function->line);
	fprintf(out, ", \"language\": %s, \"native\": %s, \"singleton\": %s",
		languages[function->language], truth(function->native), truth(function->singleton));
}

static void write_calls(FILE *out, const struct ps_recording *recording)
{
	size_t metrics = ps_metric_count(recording->kind);
	const struct ps_path *paths = recording->paths;

	if (recording->untimed)
		fputs(", \"timed\": false", out);
	fputs(",\n \"functions\": [", out);
	for (size_t i = 0; i < recording->function_count; i++) {
		const struct ps_function *function = &recording->functions[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_function(out, function);
		for (size_t metric = 0; metric < metrics; metric++)
			write_count(out, ps_metric_names[metric], function->own[metric]);
		write_count(out, "total_ns", function->total_ns);
		if (recording->kind == PS_KIND_FAULTS)
			write_count(out, "total_faults", function->total_faults);
		fputc('}', out);
	}
	fputs("],\n \"tree\": {\n  \"parent\": [", out);
	for (size_t i = 0; i < recording->path_count; i++)
		fprintf(out, "%s%zd", i ? "," : "", (ssize_t)paths[i].parent);
	fputs("],\n  \"function\": [", out);
	for (size_t i = 0; i < recording->path_count; i++)
		fprintf(out, "%s%zu", i ? "," : "", paths[i].function);
	for (size_t metric = 0; metric < metrics; metric++) {
		fprintf(out, "],\n  \"%s\": [", ps_metric_names[metric]);
		for (size_t i = 0; i < recording->path_count; i++)
			fprintf(out, "%s%" PRIu64, i ? "," : "", paths[i].own[metric]);
	}
	fputs("]}", out);
}

static void write_cache(FILE *out, const struct ps_recording *recording)
{
	write_text(out, "cache", recording->global_cache ? "global" : "inline");
	if (recording->hits_unknown)
		fputs(", \"hits\": null", out);
	else
		write_count(out, "hits", recording->hits);
	write_count(out, "misses", recording->misses);
	fputs(",\n \"sites\": [", out);
	for (size_t i = 0; i < recording->site_count; i++) {
		const struct ps_cache_site *site = &recording->sites[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		write_place(out, site->file, site->line);
		write_text(out, "method", site->method);
		write_count(out, "hits", site->hits);
		write_count(out, "misses", site->misses);
		write_tally(out, "reasons", &site->reasons);
		write_tally(out, "classes", &site->classes);
		if (site->code)
			write_text(out, "code", site->code);
		fputc('}', out);
	}
	fputs("],\n \"invalidations\": [", out);
	for (size_t i = 0; i < recording->invalidation_count; i++) {
		const struct ps_invalidation *item = &recording->invalidations[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		write_place(out, item->file, item->line);
		write_text(out, "class", item->class_name);
		write_text(out, "method", item->method);
		write_count(out, "count", item->count);
		fputc('}', out);
	}
	fputc(']', out);
}

void ps_write_json(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	(void)view;
	ps_json_begin(out, recording);
	ps_json_outcome(out, recording);
	if (recording->kind == PS_KIND_CACHE)
		write_cache(out, recording);
	else
		write_calls(out, recording);
	fputs("}\n", out);
}
