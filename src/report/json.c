/* Written as a stream, since a tree of JSON objects would be many times the recording's size. */
#include "report/json.h"

#include <inttypes.h>

#include "model/fold.h"
#include "report/report.h"

void ps_json_string(FILE *out, const char *text, bool in_page)
{
	putc_unlocked('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', out);
		if (*text == '<' && in_page)
			fputs("\\u003c", out);
		else
			putc_unlocked(*text, out);
	}
	putc_unlocked('"', out);
}

static void write_string(FILE *out, const char *text)
{
	ps_json_string(out, text, true);
}

void ps_json_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": ", key);
	write_string(out, text);
}

void ps_json_count(FILE *out, const char *key, uint64_t count)
{
	fprintf(out, ", \"%s\": %" PRIu64, key, count);
}

void ps_json_place(FILE *out, const char *file, int64_t line)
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
	ps_json_text(out, "kind", ps_kinds[recording->kind].name);
	ps_json_text(out, "source", recording->source);
	ps_json_text(out, "target", recording->target);
	fprintf(out, ", \"started\": %" PRId64, recording->started);
	for (size_t i = 0; i < recording->tags.count; i++) {
		fprintf(out, "%s\"%s\": ", i ? ", " : ", \"labels\": {",
			recording->tags.items[i].key);
		write_string(out, recording->tags.items[i].value);
		fputs(i + 1 < recording->tags.count ? "" : "}", out);
	}
	if (recording->trace) {
		fprintf(out, ", \"trace\": \"%016" PRIx64 "\"", recording->trace);
		ps_json_count(out, "period", recording->period);
	}
	if (recording->merged)
		ps_json_count(out, "merged", recording->merged);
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
		ps_json_place(out, thread->file, thread->line);
		ps_json_text(out, "label", thread->label);
		ps_json_count(out, "pid", thread->pid);
		ps_json_count(out, "tid", thread->tid);
		ps_json_count(out, "cpu_ns", thread->cpu_ns);
		fputs(i + 1 < recording->silent_thread_count ? "}" : "}]", out);
	}
}

void ps_json_function(FILE *out, const struct ps_function *function)
{
	static const char *const languages[] = {"null", "\"perl\"", "\"ruby\""};

	fputs("\"name\": ", out);
	write_string(out, function->name);
	ps_json_text(out, "package", function->package);
	fputs(", ", out);
	ps_json_place(out, function->file, function->line);
	fprintf(out, ", \"language\": %s, \"native\": %s, \"singleton\": %s",
		languages[function->language], truth(function->native), truth(function->singleton));
}

static void write_figures(FILE *out, enum ps_kind kind, const struct ps_row *row)
{
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_json_has(kind, i))
			ps_json_count(out, ps_metrics[i].name, row->own[i]);
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_metrics[i].kept & PS_BIT(kind) && ps_metrics[i].total)
			ps_json_count(out, ps_metrics[i].total, row->total[i]);
}

/* A label that no path has gets no array. */
static void write_locations(FILE *out, const struct ps_recording *recording)
{
	const struct ps_path *paths = recording->paths;

	fputs("],\n  \"line\": [", out);
	for (size_t i = 0; i < recording->path_count; i++)
		fprintf(out, "%s%" PRId64, i ? "," : "", paths[i].line);
	for (size_t label = 0; label < PS_LABELS; label++) {
		size_t first = 0;

		while (first < recording->path_count &&
		       !ps_label_number(recording, &paths[first], label))
			first++;
		if (first == recording->path_count)
			continue;
		fprintf(out, "],\n  \"%s\": [", ps_label_names[label]);
		for (size_t i = 0; i < recording->path_count; i++)
			fprintf(out, "%s%" PRId64, i ? "," : "",
				(int64_t)ps_label_number(recording, &paths[i], label) - 1);
	}
}

static void write_lines(FILE *out, const struct ps_recording *recording, enum ps_order order)
{
	PS_AUTO_RECORDING struct ps_recording folded = {0};

	ps_fold_to_lines(recording, &folded);

	PS_AUTO_ROWS struct ps_rows rows =
		ps_rows_make(&folded, PS_PER_FILE | PS_PER_LINE, 0, order);

	fputs(",\n \"texts\": [", out);
	for (size_t i = 0; i < recording->text_count; i++) {
		fputs(i ? ", " : "", out);
		write_string(out, recording->texts[i]);
	}
	fputs("],\n \"lines\": [", out);
	for (size_t i = 0; i < rows.count; i++) {
		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_place(out, rows.items[i].function->file, rows.items[i].line);
		write_figures(out, recording->kind, &rows.items[i]);
		fputc('}', out);
	}
	fputs("],\n \"listing\": [", out);
	for (size_t i = 0, written = 0; i < recording->listing_count; i++) {
		const struct ps_source_line *line = &recording->listing[i];

		if (!line->code)
			continue;
		fputs(written++ ? ",\n  {" : "\n  {", out);
		ps_json_place(out, line->file, line->line);
		ps_json_text(out, "code", line->code);
		fputc('}', out);
	}
	fputc(']', out);
}

static void write_tree(FILE *out, const struct ps_recording *recording, const struct ps_rows *rows)
{
	PS_AUTO_FREE size_t *positions = ps_rows_positions(rows, recording);
	const struct ps_path *paths = recording->paths;

	if (recording->untimed)
		fputs(", \"timed\": false", out);
	if (ps_kinds[recording->kind].is_sampled) {
		fputs(", \"estimated\": true", out);
		ps_json_count(out, "rate", recording->rate);
		ps_json_count(out, "samples", recording->totals[PS_SAMPLES]);
	}
	fputs(",\n \"functions\": [", out);
	for (size_t i = 0; i < rows->count; i++) {
		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_function(out, rows->items[i].function);
		write_figures(out, recording->kind, &rows->items[i]);
		fputc('}', out);
	}
	fputs("],\n \"tree\": {\n  \"parent\": [", out);
	for (size_t i = 0; i < recording->path_count; i++)
		fprintf(out, "%s%zd", i ? "," : "", (ssize_t)paths[i].parent);
	fputs("],\n  \"function\": [", out);
	for (size_t i = 0; i < recording->path_count; i++)
		fprintf(out, "%s%zu", i ? "," : "", positions[paths[i].function]);
	if (ps_kinds[recording->kind].has_lines)
		write_locations(out, recording);
	for (size_t metric = 0; metric < PS_METRICS; metric++) {
		if (!ps_json_has(recording->kind, metric))
			continue;
		fprintf(out, "],\n  \"%s\": [", ps_metrics[metric].name);
		for (size_t i = 0; i < recording->path_count; i++)
			fprintf(out, "%s%" PRIu64, i ? "," : "", ps_value(recording, i, metric));
	}
	fputs("]}", out);
}

/* Format 1 has the hits before the misses. */
static void write_sites(FILE *out, const struct ps_recording *recording, const struct ps_rows *rows)
{
	PS_AUTO_ROWS struct ps_rows cleared = ps_rows_invalidations(recording);

	ps_json_text(out, "cache", recording->global_cache ? "global" : "inline");
	for (size_t metric = PS_METRICS; metric--;) {
		if (ps_json_has(recording->kind, metric) && ps_is_known(recording, metric))
			ps_json_count(out, ps_metrics[metric].name, recording->totals[metric]);
		else if (ps_json_has(recording->kind, metric))
			fprintf(out, ", \"%s\": null", ps_metrics[metric].name);
	}
	fputs(",\n \"sites\": [", out);
	for (size_t i = 0; i < rows->count; i++) {
		const struct ps_row *row = &rows->items[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_place(out, row->function->file, row->function->line);
		ps_json_text(out, "method", row->function->name);
		for (size_t metric = PS_METRICS; metric--;)
			if (ps_json_has(recording->kind, metric))
				ps_json_count(out, ps_metrics[metric].name, row->own[metric]);
		write_tally(out, "reasons", &row->reasons);
		write_tally(out, "classes", &row->classes);
		if (row->function->code)
			ps_json_text(out, "code", row->function->code);
		fputc('}', out);
	}
	fputs("],\n \"invalidations\": [", out);
	for (size_t i = 0; i < cleared.count; i++) {
		const struct ps_row *row = &cleared.items[i];

		fputs(i ? ",\n  {" : "\n  {", out);
		ps_json_place(out, row->function->file, row->function->line);
		ps_json_text(out, "class", row->labels[PS_CLASS] ? row->labels[PS_CLASS] : "");
		ps_json_text(out, "method", row->function->name);
		ps_json_count(out, "count", row->own[PS_INVALIDATIONS]);
		fputc('}', out);
	}
	fputc(']', out);
}

void ps_write_json(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_ROWS struct ps_rows rows = ps_rows_main(recording, ps_view_order(view, recording));

	ps_json_begin(out, recording);
	ps_json_outcome(out, recording);
	if (ps_kinds[recording->kind].shape == PS_SITES)
		write_sites(out, recording, &rows);
	else
		write_tree(out, recording, &rows);
	if (ps_kinds[recording->kind].has_lines)
		write_lines(out, recording, ps_view_order(view, recording));
	if (ps_kind_writers[recording->kind].members)
		ps_kind_writers[recording->kind].members(out, recording, view);
	fputs("}\n", out);
}
