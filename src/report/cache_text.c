#include "report/report.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_ROWS 10
#define NAMES_IN_A_LINE 5

static void write_totals(FILE *out, const struct ps_recording *recording)
{
	double seconds = (double)recording->duration_ns / 1e9;

	fprintf(out, "%-10s %8" PRIu64 "\n", "misses:", recording->misses);
	if (recording->hits_unknown) {
		fprintf(out, "%-10s %8.0f\n",
			"misses/s:", seconds > 0 ? (double)recording->misses / seconds : 0);
		return;
	}
	fprintf(out, "%-10s %8" PRIu64 "\n", "hits:", recording->hits);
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

static void write_sites(FILE *out, const struct ps_recording *recording, const struct ps_view *view,
			size_t rows)
{
	for (size_t i = 0, shown = 0; i < recording->site_count && shown < rows; i++) {
		const struct ps_cache_site *site = &recording->sites[i];

		if (!ps_view_matches(view, site->method, site->file))
			continue;
		if (shown++ == 0)
			fprintf(out, "\n%10s %10s  SITE\n", "MISSES", "HITS");
		fprintf(out, "%10" PRIu64 " %10" PRIu64 "  %s", site->misses, site->hits,
			site->method);
		ps_write_place(out, site->file, site->line);
		fputc('\n', out);
		write_tally(out, "classes", &site->classes);
		write_tally(out, "reasons", &site->reasons);
	}
}

static void write_invalidations(FILE *out, const struct ps_recording *recording,
				const struct ps_view *view, size_t rows)
{
	for (size_t i = 0, shown = 0; i < recording->invalidation_count && shown < rows; i++) {
		const struct ps_invalidation *item = &recording->invalidations[i];

		/* Those with no file are from Ruby's own start, before anything was cached. */
		if (!*item->file || !ps_view_matches(view, item->method, item->file))
			continue;
		if (shown++ == 0)
			fprintf(out, "\n%10s  INVALIDATED (BY)\n", "TIMES");
		fprintf(out, "%10" PRIu64 "  %s%s%s", item->count, item->class_name,
			*item->method ? "#" : ", every method", item->method);
		ps_write_place(out, item->file, item->line);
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
		      "that "
		      "could count them.\n`probesmith build ruby` makes one that reports both.\n",
		      out);
	ps_write_losses(out, recording, "");
	write_sites(out, recording, view, rows);
	write_invalidations(out, recording, view, rows);
}
