#include "report/report.h"

#include <inttypes.h>
#include <string.h>

bool ps_view_matches(const struct ps_view *view, const char *name, const char *file)
{
	return !view->filter || strcasestr(name, view->filter) ||
	       (file && strcasestr(file, view->filter));
}

void ps_write_losses(FILE *out, const struct ps_recording *recording, const char *prefix)
{
	PS_AUTO_REMARKS struct ps_remarks remarks = ps_remarks_of(recording);

	for (size_t i = 0; i < remarks.count; i++)
		fprintf(out, "%s%s\n",
			*prefix && i >= recording->lost.count ? "the base has a " : prefix,
			remarks.lines[i]);
}

void ps_write_place(FILE *out, const char *file, int64_t line)
{
	PS_AUTO_FREE char *place = ps_place(file, line);

	fputs(place, out);
}

static void write_row(FILE *out, const struct ps_recording *recording,
		      const struct ps_function *function)
{
	const uint64_t *own = function->own;

	if (recording->kind == PS_KIND_FAULTS)
		fprintf(out, "%10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64,
			own[PS_MINOR_FAULTS], own[PS_MAJOR_FAULTS], function->total_faults,
			own[PS_CALLS]);
	else if (recording->untimed)
		fprintf(out, "%10" PRIu64 " %12s %12s", own[PS_CALLS], "-", "-");
	else
		fprintf(out, "%10" PRIu64 " %12.3f %12.3f", own[PS_CALLS],
			(double)own[PS_SELF_NS] / 1e6, (double)function->total_ns / 1e6);
	fprintf(out, "  %s", function->label);
	ps_write_place(out, function->file, function->line);
	fputc('\n', out);
}

static void write_functions(FILE *out, const struct ps_recording *recording,
			    const struct ps_view *view)
{
	bool faults = recording->kind == PS_KIND_FAULTS;
	uint64_t sums[PS_METRICS] = {0};
	size_t shown = 0, rows = 0;

	ps_write_losses(out, recording, "");
	if (faults)
		fprintf(out, "%10s %10s %10s %10s  NAME\n", "MINOR", "MAJOR", "TOTAL", "CALLS");
	else
		fprintf(out, "%10s %12s %12s  NAME\n", "CALLS", "SELF ms", "TOTAL ms");
	for (size_t i = 0; i < recording->function_count; i++) {
		const struct ps_function *function = &recording->functions[i];

		for (size_t metric = 0; metric < PS_METRICS; metric++)
			sums[metric] += function->own[metric];
		if (faults && !function->total_faults)
			continue;
		rows++;
		if ((!view->top || shown < view->top) &&
		    ps_view_matches(view, function->label, NULL)) {
			write_row(out, recording, function);
			shown++;
		}
	}
	if (faults)
		fprintf(out, "%" PRIu64 " minor and %" PRIu64 " major faults",
			sums[PS_MINOR_FAULTS], sums[PS_MAJOR_FAULTS]);
	else
		fprintf(out, "%" PRIu64 " call%s", sums[PS_CALLS], sums[PS_CALLS] == 1 ? "" : "s");
	fprintf(out, " in %.2f s", (double)recording->duration_ns / 1e9);
	if (shown < rows)
		fprintf(out, "; %zu of %zu rows shown", shown, rows);
	fputc('\n', out);
}

void ps_write_text(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	if (view->base)
		ps_write_changes(out, recording, view);
	else if (recording->kind == PS_KIND_CACHE)
		ps_write_cache_text(out, recording, view);
	else
		write_functions(out, recording, view);
}
