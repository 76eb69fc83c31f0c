/* One page that needs nothing else: the recording, and the script in page/ that draws it. */
#include "report/report.h"

#include "model/fold.h"
#include "model/small.h"
#include "page.h"
#include "report/comparison.h"

#define MOST_CHANGED_ROWS 5000

static void write_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<' || *text == '&')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

static void write_remarks(FILE *out, const char *opening, const struct ps_remarks *remarks,
			  size_t first, size_t end)
{
	if (first < end)
		fprintf(out, "<div %s\n", opening);
	for (size_t i = first; i < end; i++) {
		fputs("<p>", out);
		write_escaped(out, remarks->lines[i]);
		fputs(i + 1 < end ? "</p>\n" : "</p></div>\n", out);
	}
}

/* The rows of the table of metrics that the script is to show, in the order of their columns. */
static void write_metrics(FILE *out, const struct ps_recording *recording,
			  const struct ps_view *view)
{
	static const char *const units[] = {
		[PS_TIMES] = "count", [PS_NANOSECONDS] = "time", [PS_BYTES] = "bytes"};
	struct ps_metric_list shown = ps_metrics_shown(recording->kind, PS_METRICS);

	fputs("<script id=\"metrics\" type=\"application/json\">[", out);
	for (size_t i = 0, written = 0; i < shown.count; i++) {
		const struct ps_metric_row *metric = &ps_metrics[shown.items[i]];

		if (!ps_is_known(recording, shown.items[i]))
			continue;
		fprintf(out,
			"%s\n{\"name\": \"%s\", \"total\": \"%s\", \"word\": \"%s\", \"weight\": "
			"\"%s\", "
			"\"unit\": \"%s\", \"clock\": %d, \"leads\": %d, \"parts\": [",
			written++ ? "," : "", metric->name, metric->total ? metric->total : "",
			metric->word, metric->weight, units[metric->unit], metric->is_clock,
			shown.items[i] == ps_view_weight(view, recording));
		for (size_t part = 0; metric->parts >> part; part++)
			if (metric->parts & PS_BIT(part))
				fprintf(out, "\"%s\"%s", ps_metrics[part].name,
					metric->parts >> (part + 1) ? ", " : "");
		fputs("]}", out);
	}
	fputs("]</script>\n", out);
}

static void write_recording(FILE *out, const char *id, const struct ps_recording *recording,
			    const struct ps_view *view)
{
	fprintf(out, "<script id=\"%s\" type=\"application/json\">\n", id);
	ps_write_json(out, recording, view);
	fputs("</script>\n", out);
}

/* The profile as --app shows it. The script takes the source from the whole one. */
static void write_application(FILE *out, const struct ps_recording *recording,
			      const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording application = {0};

	ps_fold_to_application(recording, NULL, &application);

	struct ps_recording unlisted = application;

	unlisted.listing_count = 0;
	write_recording(out, "libraries-folded", &unlisted, view);
}

/* The first LOSSES of the remarks are those. */
static void open_page(FILE *out, const struct ps_recording *recording,
		      const struct ps_remarks *remarks, size_t losses)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>probesmith %s: ",
		ps_kinds[recording->kind].name);
	write_escaped(out, recording->target);
	fprintf(out, "</title>\n<style>\n%s</style>\n<body>\n", (const char *)page_style);
	write_remarks(out, "id=\"inexact\" role=\"alert\"><b>This result is not exact.</b>",
		      remarks, 0, losses);
	write_remarks(out, "id=\"notes\" role=\"note\">", remarks, losses, remarks->count);
	fputs("<noscript>This page is drawn by its own script.</noscript>\n", out);
}

void ps_write_html(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_RECORDING struct ps_recording folded = {0};

	if (ps_fold_small(recording, &folded))
		recording = &folded;

	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);

	open_page(out, recording, &remarks, recording->lost.count);
	write_metrics(out, recording, view);
	write_recording(out, "recording", recording, view);
	if (ps_kinds[recording->kind].has_lines && !view->application)
		write_application(out, recording, view);
	fprintf(out, "<script>\n%s</script>\n", (const char *)page_script);
}

static void add_remarks(struct ps_remarks *all, const struct ps_recording *recording,
			const char *prefix, bool losses)
{
	PS_AUTO_REMARKS struct ps_remarks own = ps_remarks_of(recording);

	for (size_t i = 0; i < own.count; i++)
		if ((i < recording->lost.count) == losses)
			*PS_APPEND(all->lines, all->count) =
				ps_format("%s%s", prefix, own.lines[i]);
}

void ps_write_changes_html(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	PS_AUTO_COMPARISON struct ps_comparison comparison = ps_compare(recording, view);
	PS_AUTO_REMARKS struct ps_remarks remarks = {0};

	add_remarks(&remarks, view->base, "the base is ", true);
	add_remarks(&remarks, recording, "", true);

	size_t losses = remarks.count;

	add_remarks(&remarks, view->base, "the base has a ", false);
	add_remarks(&remarks, recording, "", false);
	open_page(out, recording, &remarks, losses);
	fputs("<script id=\"comparison\" type=\"application/json\">\n", out);
	ps_write_comparison(out, &comparison, view, MOST_CHANGED_ROWS);
	fputs("</script>\n<script id=\"difference\" type=\"application/json\">\n", out);
	ps_write_difference(out, &comparison, view);
	fprintf(out, "</script>\n<script>\n%s</script>\n", (const char *)page_script);
}
