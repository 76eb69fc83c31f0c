#include "report/report.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_ROWS 10
#define NAMES_IN_A_LINE 5

static void write_totals(FILE *out, const struct ps_recording *recording)
{
	double seconds = (double)recording->duration_ns / 1e9;

	fprintf(out, "%-10s %8" PRIu64 "\n", "misses:", recording->totals[PS_MISSES]);
	if (recording->hits_unknown) {
		fprintf(out, "%-10s %8.0f\n", "misses/s:",
			seconds > 0 ? (double)recording->totals[PS_MISSES] / seconds : 0);
		return;
	}
	fprintf(out, "%-10s %8" PRIu64 "\n", "hits:", recording->totals[PS_HITS]);
	if (ps_hit_rate(recording) >= 0)
		fprintf(out, "%-10s %7.2f%%\n", "hit rate:", ps_hit_rate(recording));
}

static void write_tally(FILE *out, const char *title, const struct ps_tally *tally)
{
	if (!tally->count)
		return;
	fprintf(out, "%25s%s:", "", title);
	for (size_t i = 0; i < tally->count && i < NAMES_IN_A_LINE; i++)
		fprintf(out, "%s %s %" PRIu64, i ? "," : "", tally->items[i].name,
			tally->items[i].count);
	if (tally->count > NAMES_IN_A_LINE)
		fprintf(out, ", and %zu more", tally->count - NAMES_IN_A_LINE);
	fputc('\n', out);
}

/* With no SITE, it writes the headings. */
static void write_figures(FILE *out, enum ps_kind kind, const struct ps_row *site)
{
	struct ps_metric_list shown = ps_metrics_shown(kind, PS_METRICS);

	for (size_t i = 0; i < shown.count; i++) {
		enum ps_metric metric = shown.items[i];
		PS_AUTO_FREE char *heading = ps_heading(PS_BY_OWN + metric);

		if (site)
			fprintf(out, "%10.*f ", ps_decimals(metric),
				ps_scaled(metric, site->own[metric]));
		else
			fprintf(out, "%s%10s ", i ? "" : "\n", heading);
	}
	fprintf(out, " %s", site ? site->function->name : "SITE\n");
}

static void write_sites(FILE *out, const struct ps_recording *recording, const struct ps_view *view,
			size_t most)
{
	PS_AUTO_ROWS struct ps_rows sites = ps_rows_main(recording, view->order);

	for (size_t i = 0, shown = 0; i < sites.count && shown < most; i++) {
		const struct ps_row *row = &sites.items[i];

		if (!ps_view_matches(view, row->function->name, row->function->file))
			continue;
		if (shown++ == 0)
			write_figures(out, recording->kind, NULL);
		write_figures(out, recording->kind, row);
		ps_write_place(out, row->function->file, row->function->line);
		fputc('\n', out);
		write_tally(out, "classes", &row->classes);
		write_tally(out, "reasons", &row->reasons);
	}
}

static void write_invalidations(FILE *out, const struct ps_recording *recording,
				const struct ps_view *view, size_t most)
{
	PS_AUTO_ROWS struct ps_rows rows = ps_rows_invalidations(recording);

	for (size_t i = 0, shown = 0; i < rows.count && shown < most; i++) {
		const struct ps_row *row = &rows.items[i];
		const struct ps_function *site = row->function;

		/* Those with no file are from Ruby's own start, before anything was cached. */
		if (!*site->file || !ps_view_matches(view, site->name, site->file))
			continue;
		if (shown++ == 0)
			fprintf(out, "\n%10s  INVALIDATED (BY)\n", "TIMES");
		fprintf(out, "%10" PRIu64 "  %s%s%s", row->own[PS_INVALIDATIONS],
			row->labels[PS_CLASS], *site->name ? "#" : ", every method", site->name);
		ps_write_place(out, site->file, site->line);
		fputc('\n', out);
	}
}

void ps_write_cache_text(FILE *out, const struct ps_recording *recording,
			 const struct ps_view *view)
{
	size_t rows = view->top ? view->top : DEFAULT_ROWS;

	write_totals(out, recording);
	if (strcmp(recording->source, "symbols") == 0)
		fprintf(out, "\nThese describe the %s of an unpatched Ruby.\n",
			recording->global_cache ? "global method cache" : "inline method caches");
	else if (recording->lost.count || recording->notes.count || recording->silent_thread_count)
		fputc('\n', out);
	if (recording->hits_unknown)
		fputs("There is no hit rate: this Ruby's hits are inlined, and pass no function "
		      "that could count them.\n`probesmith build ruby` makes one that reports "
		      "both.\n",
		      out);
	ps_write_losses(out, recording, "");
	write_sites(out, recording, view, rows);
	write_invalidations(out, recording, view, rows);
}
