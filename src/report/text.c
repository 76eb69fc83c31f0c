#include "report/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum ps_metric ps_view_weight(const struct ps_view *view, const struct ps_recording *recording)
{
	if (recording->kind == PS_KIND_MEMORY && view->order >= PS_BY_OWN)
		return ps_order_metric(view->order);
	return view->clock ? view->clock : ps_kinds[recording->kind].weight;
}

enum ps_order ps_view_order(const struct ps_view *view, const struct ps_recording *recording)
{
	enum ps_order order =
		view->order ? view->order : PS_BY_OWN + ps_kinds[recording->kind].rank;

	if (order == PS_BY_NAME || !ps_metrics[ps_order_metric(order)].is_clock)
		return order;
	return order - ps_order_metric(order) + ps_view_weight(view, recording);
}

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

double ps_scaled(enum ps_metric metric, uint64_t value)
{
	return (double)value / (ps_metrics[metric].unit == PS_NANOSECONDS ? 1e6 : 1);
}

int ps_decimals(enum ps_metric metric)
{
	return ps_metrics[metric].unit == PS_NANOSECONDS ? 3 : 0;
}

char *ps_heading(enum ps_order column)
{
	const struct ps_metric_row *metric = &ps_metrics[ps_order_metric(column)];
	const char *own = metric->parts ? metric->name : metric->word;
	char *heading = ps_format("%s%s", column >= PS_BY_TOTAL ? "total" : own,
				  metric->unit == PS_NANOSECONDS ? " ms" : "");

	for (char *at = heading; *at && *at != ' '; at++)
		*at = (char)toupper(*at);
	return heading;
}

/* With no ROW, it writes the heading. */
static void write_cell(FILE *out, const struct ps_recording *recording, const struct ps_row *row,
		       enum ps_order column)
{
	enum ps_metric metric = ps_order_metric(column);
	PS_AUTO_FREE char *heading = row ? NULL : ps_heading(column);
	int decimals = ps_decimals(metric);

	if (!row || !ps_is_known(recording, metric))
		fprintf(out, "%*s ", decimals ? 12 : 10, row ? "-" : heading);
	else if (decimals)
		fprintf(out, "%12.*f ", decimals, ps_scaled(metric, ps_figure(row, column)));
	else
		fprintf(out, "%10" PRIu64 " ", ps_figure(row, column));
}

/* A sum of other metrics has their columns for its own. */
static void write_row(FILE *out, const struct ps_recording *recording, const struct ps_row *row)
{
	enum ps_metric rank = ps_kinds[recording->kind].rank;
	struct ps_metric_list shown =
		ps_metrics_shown(recording->kind, ps_metrics[rank].parts ? PS_METRICS : rank);

	for (size_t i = 0; i < shown.count; i++) {
		if (!ps_metrics[shown.items[i]].parts)
			write_cell(out, recording, row, PS_BY_OWN + shown.items[i]);
		if (ps_metrics[shown.items[i]].total)
			write_cell(out, recording, row, PS_BY_TOTAL + shown.items[i]);
	}
	fprintf(out, " %s", row ? row->function->label : "NAME");
	if (row)
		ps_write_place(out, row->function->file, row->function->line);
	fputc('\n', out);
}

/* Such as "1 call", or "7 minor and 0 major faults". */
static void write_sum(FILE *out, const struct ps_recording *recording, enum ps_metric metric)
{
	const char *name = ps_metrics[metric].name;
	unsigned parts = ps_metrics[metric].parts;

	if (!parts)
		fprintf(out, "%" PRIu64 " ", recording->totals[metric]);
	for (size_t i = 0; parts >> i; i++)
		if (parts & PS_BIT(i))
			fprintf(out, "%" PRIu64 " %s %s", recording->totals[i], ps_metrics[i].word,
				parts >> (i + 1) ? "and " : "");
	fprintf(out, "%.*s", (int)strlen(name) - (!parts && recording->totals[metric] == 1), name);
}

static void write_functions(FILE *out, const struct ps_recording *recording,
			    const struct ps_view *view)
{
	enum ps_metric rank = ps_kinds[recording->kind].rank;
	PS_AUTO_ROWS struct ps_rows rows =
		ps_rows_make(recording, PS_PER_FUNCTION, ps_metrics[rank].total ? PS_BIT(rank) : 0,
			     ps_view_order(view, recording));
	size_t shown = 0;

	ps_write_losses(out, recording, "");
	write_row(out, recording, NULL);
	for (size_t i = 0; i < rows.count && (!view->top || shown < view->top); i++) {
		const struct ps_function *function = rows.items[i].function;

		if (ps_view_matches(view, function->label, function->file)) {
			write_row(out, recording, &rows.items[i]);
			shown++;
		}
	}
	write_sum(out, recording, rank);
	fprintf(out, " in %.2f s", (double)recording->duration_ns / 1e9);
	if (shown < rows.count)
		fprintf(out, "; %zu of %zu rows shown", shown, rows.count);
	fputc('\n', out);
}

void ps_write_text(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	if (view->base)
		ps_write_changes(out, recording, view);
	else if (ps_kind_writers[recording->kind].text)
		ps_kind_writers[recording->kind].text(out, recording, view);
	else
		write_functions(out, recording, view);
}
