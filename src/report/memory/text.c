/* The text of a recording of memory: its sites, what holds them, and a verdict. */
#include <inttypes.h>

#include "report/memory/sites.h"

#define DEFAULT_ROWS 20
#define HOLDER_ROWS 10
#define NOTABLE_OBJECTS 400 /* four samples of the greatest usual weight */

struct size {
	char text[32];
};

static struct size size_of(uint64_t bytes)
{
	static const char *const units[] = {"kB", "MB", "GB", "TB"};
	double scaled = (double)bytes / 1000;
	struct size size;
	size_t unit = 0;

	for (; scaled >= 999.95 && unit + 1 < PS_COUNT(units); unit++)
		scaled /= 1000;
	if (bytes < 1000)
		snprintf(size.text, sizeof(size.text), "%" PRIu64 " B", bytes);
	else
		snprintf(size.text, sizeof(size.text), "%.1f %s", scaled, units[unit]);
	return size;
}

static void write_figures(FILE *out, uint64_t bytes, uint64_t count, uint64_t variance)
{
	fprintf(out, "%9s %10" PRIu64 " ", size_of(bytes).text, count);
	if (count && variance)
		fprintf(out, "%4" PRIu64 "%%  ", (ps_margin(variance) * 100 + count - 1) / count);
	else
		fprintf(out, "%5s  ", "-");
}

static void write_line(FILE *out, const struct ps_function *function, int64_t line)
{
	if (*function->file)
		fprintf(out, "%s:%" PRId64 " in ", function->file, line);
	fputs(function->label, out);
}

static void write_what(FILE *out, const struct ps_memory_site *site)
{
	if (*site->class)
		fprintf(out, "%s%s%s", site->is_growth ? "growth of " : "", site->class,
			*site->function->file ? " at " : " ");
	write_line(out, site->function, site->line);
}

/* Returns how many the filter lets through. */
static size_t write_sites(FILE *out, const struct ps_memory_sites *sites,
			  const struct ps_view *view, size_t most, bool has_young)
{
	size_t matching = 0;

	fprintf(out, "%9s %10s %5s  %9s %10s %5s  %sCLASS AND LINE\n", "ALIVE", "OBJECTS", "ERROR",
		"ALLOCATED", "OBJECTS", "ERROR", has_young ? "   YOUNG  " : "");
	for (size_t i = 0; i < sites->count; i++) {
		const struct ps_memory_site *site = &sites->items[i];
		const uint64_t *values = site->values;

		if ((!ps_view_matches(view, site->class, site->function->file) &&
		     !ps_view_matches(view, site->function->label,
				      site->caller ? site->caller->file : NULL)) ||
		    matching++ >= most)
			continue;
		write_figures(out, values[PS_LIVE_BYTES], values[PS_LIVE],
			      values[PS_LIVE_VARIANCE]);
		write_figures(out, values[PS_ALLOCATED_BYTES], values[PS_ALLOCATED],
			      values[PS_ALLOCATED_VARIANCE]);
		if (has_young)
			fprintf(out, "%8" PRIu64 "  ", values[PS_YOUNG]);
		write_what(out, site);
		if (site->caller)
			fprintf(out, ", under %s:%" PRId64, site->caller->file, site->caller_line);
		fputc('\n', out);
	}
	return matching;
}

static void write_holders(FILE *out, const struct ps_recording *recording, size_t most)
{
	PS_AUTO_ROWS struct ps_rows holders = ps_memory_holders(recording);

	if (holders.count)
		fprintf(out, "\n%9s %10s  HOLDER\n", "ALIVE", "OBJECTS");
	for (size_t i = 0; i < holders.count && i < most; i++) {
		const struct ps_row *holder = &holders.items[i];

		fprintf(out, "%9s %10" PRIu64 "  %s%s\n",
			size_of(holder->own[PS_RETAINED_BYTES]).text, holder->own[PS_RETAINED],
			ps_is_cycle(holder) ? "a cycle that nothing else reaches: " : "",
			ps_holder_path(holder));
	}
	if (holders.count > most)
		fprintf(out, "%zu of %zu holders shown\n", most, holders.count);
}

static void write_verdict(FILE *out, const struct ps_recording *recording,
			  const struct ps_memory_sites *sites)
{
	PS_AUTO_ROWS struct ps_rows holders = ps_memory_holders(recording);
	const struct ps_memory_site *first = NULL;

	for (const struct ps_memory_site *site = sites->items; site < sites->items + sites->count;
	     site++)
		if (ps_stands_out(site) &&
		    (!first || site->values[PS_LIVE_BYTES] > first->values[PS_LIVE_BYTES]))
			first = site;
	if (first) {
		fprintf(out, "\nThe site that kept most is ");
		write_what(out, first);
		fprintf(out, ": %s.\n", size_of(first->values[PS_LIVE_BYTES]).text);
	} else if (holders.count && holders.items->own[PS_RETAINED_BYTES] >= PS_NOTABLE_BYTES &&
		   holders.items->own[PS_RETAINED] >= NOTABLE_OBJECTS) {
		fprintf(out, "\nNo one line stands out, but %s holds %s.\n",
			ps_holder_path(holders.items),
			size_of(holders.items->own[PS_RETAINED_BYTES]).text);
	} else if (recording->totals[PS_YOUNG] && recording->totals[PS_COLLECTIONS] < 3) {
		fputs("\nToo few collections ran to tell garbage from a leak. Trace for longer, or "
		      "add --gc.\n",
		      out);
	} else {
		fprintf(out,
			"\nNothing stands out: no line is sure to have kept %d kB alive. A slower "
			"leak needs a longer trace.\n",
			PS_NOTABLE_BYTES / 1000);
	}
}

void ps_write_memory_text(FILE *out, const struct ps_recording *recording,
			  const struct ps_view *view)
{
	PS_AUTO_MEMORY_SITES struct ps_memory_sites sites = ps_memory_sites(recording, view);
	const uint64_t *totals = recording->totals;
	size_t most = view->top ? view->top : DEFAULT_ROWS;

	ps_write_losses(out, recording, "");

	size_t matching = write_sites(out, &sites, view, most, totals[PS_YOUNG]);

	fprintf(out, "%s alive of %s allocated in %.2f s", size_of(totals[PS_LIVE_BYTES]).text,
		size_of(totals[PS_ALLOCATED_BYTES]).text, (double)recording->duration_ns / 1e9);
	if (totals[PS_COLLECTIONS])
		fprintf(out, "; %" PRIu64 " garbage collection%s took %.1f ms",
			totals[PS_COLLECTIONS], totals[PS_COLLECTIONS] == 1 ? "" : "s",
			(double)totals[PS_GC_NS] / 1e6);
	if (matching > most || matching < sites.count)
		fprintf(out, "; %zu of %zu rows shown", matching < most ? matching : most,
			sites.count);
	fputc('\n', out);
	write_holders(out, recording, view->top ? view->top : HOLDER_ROWS);
	write_verdict(out, recording, &sites);
}
