/* A comparison as text, as Markdown and as JSON. */
#include "report/comparison.h"

#include <inttypes.h>
#include <string.h>

#include "report/json.h"

#define DEFAULT_ROWS 20

static size_t rows_shown(const struct ps_comparison *comparison, const struct ps_view *view)
{
	size_t limit = view->top ? view->top : DEFAULT_ROWS;

	return comparison->changes.count < limit ? comparison->changes.count : limit;
}

static double shown(const struct ps_comparison *comparison, const struct ps_change *change,
		    int side, int column)
{
	return ps_change_value(comparison, change, side, column) *
	       ps_scaled(ps_order_metric(comparison->columns[column]), 1);
}

static int decimals_of(const struct ps_comparison *comparison, int column)
{
	return comparison->per[PS_BEFORE] > 1 || comparison->per[PS_AFTER] > 1
		       ? 3
		       : ps_decimals(ps_order_metric(comparison->columns[column]));
}

static char *describe_growth(double before, double after)
{
	if (before == after)
		return ps_strdup("");
	return before > 0 ? ps_format("%+.1f%%", 100 * (after - before) / before)
			  : ps_strdup("new");
}

static void add_failure(struct ps_remarks *failures, const char *name, const char *figure,
			double before, double after, int decimals)
{
	PS_AUTO_FREE char *growth = describe_growth(before, after);

	*PS_APPEND(failures->lines, failures->count) =
		ps_format("%s: %s %.*f -> %.*f (%s)", name, figure, decimals, before, decimals,
			  after, growth);
}

struct ps_remarks ps_failures_of(const struct ps_comparison *comparison)
{
	PS_AUTO_FREE char *figure = ps_figure_name(comparison->columns[0]);
	struct ps_remarks failures = {0};

	for (size_t i = 0; i < comparison->total_count; i++) {
		const struct ps_total_change *total = &comparison->totals[i];

		if (total->fails)
			add_failure(&failures, total->is_span ? "span" : "(all)", total->name,
				    total->values[PS_BEFORE], total->values[PS_AFTER],
				    total->decimals);
	}
	for (size_t i = 0; i < comparison->changes.count; i++) {
		const struct ps_change *change = &comparison->changes.items[i];

		if (change->fails)
			add_failure(&failures, change->name, figure,
				    shown(comparison, change, PS_BEFORE, 0),
				    shown(comparison, change, PS_AFTER, 0),
				    decimals_of(comparison, 0));
	}
	return failures;
}

static void write_remarks(FILE *out, const struct ps_comparison *comparison,
			  const struct ps_view *view)
{
	ps_write_losses(out, comparison->sides[PS_BEFORE], "the base is ");
	ps_write_losses(out, comparison->sides[PS_AFTER], "");
	if (view->per)
		fprintf(out, "figures are for each call of %s: %" PRIu64 " -> %" PRIu64 " calls\n",
			view->per, comparison->per[PS_BEFORE], comparison->per[PS_AFTER]);
}

static void write_count(FILE *out, const struct ps_comparison *comparison,
			const struct ps_view *view)
{
	fprintf(out, "%zu of %zu changed rows shown", rows_shown(comparison, view),
		comparison->changes.count);
	if (comparison->unsure)
		fprintf(out, "; %zu more changed by less than the sampling error",
			comparison->unsure);
	fputc('\n', out);
}

static void write_verdict(FILE *out, const struct ps_comparison *comparison,
			  const struct ps_view *view)
{
	if (comparison->failures)
		fprintf(out, "FAILED: %zu grew by more than %g%%", comparison->failures,
			view->fail_over);
	else
		fprintf(out, "passed: nothing grew by more than %g%%", view->fail_over);
}

void ps_write_changes(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_COMPARISON struct ps_comparison comparison = ps_compare(recording, view);
	PS_AUTO_FREE char *first = ps_heading(comparison.columns[0]);
	PS_AUTO_FREE char *second = ps_heading(comparison.columns[1]);

	write_remarks(out, &comparison, view);
	for (size_t i = 0; i < comparison.total_count; i++) {
		const struct ps_total_change *total = &comparison.totals[i];
		double before = total->values[PS_BEFORE], after = total->values[PS_AFTER];
		PS_AUTO_FREE char *name = ps_format("%s:", total->name);
		PS_AUTO_FREE char *growth = describe_growth(before, before > 0 ? after : before);

		fprintf(out, "%-14s %12.*f -> %12.*f%s%s%s\n", name, total->decimals, before,
			total->decimals, after, *growth ? "  " : "", growth,
			total->fails ? "  FAILS" : "");
	}
	if (ps_hit_rate(view->base) >= 0 && ps_hit_rate(recording) >= 0)
		fprintf(out, "%-14s %11.2f%% -> %11.2f%%\n", "hit rate:", ps_hit_rate(view->base),
			ps_hit_rate(recording));
	fprintf(out, "\n%11s %11s %11s %11s  NAME\n", first, "CHANGE", second, "CHANGE");
	for (size_t i = 0; i < rows_shown(&comparison, view); i++) {
		const struct ps_change *change = &comparison.changes.items[i];

		for (int column = 0; column < 2; column++) {
			double after = shown(&comparison, change, PS_AFTER, column);
			int decimals = decimals_of(&comparison, column);

			fprintf(out, "%11.*f %+11.*f ", decimals, after, decimals,
				after - shown(&comparison, change, PS_BEFORE, column));
		}
		fprintf(out, " %s%s\n", change->name, change->fails ? "  FAILS" : "");
	}
	write_count(out, &comparison, view);
	if (view->is_gated) {
		write_verdict(out, &comparison, view);
		fputc('\n', out);
	}
}

/* As code, in which only these two could mean anything. A name must not mention or link. */
static void write_code(FILE *out, const char *text, size_t length)
{
	fputs("` ", out);
	for (size_t i = 0; i < length; i++)
		fprintf(out, text[i] == '`' || text[i] == '|' ? "\\x%02x" : "%c", text[i]);
	fputs(" `", out);
}

static void write_cells(FILE *out, const char *name, double before, double after, int decimals,
			bool fails)
{
	PS_AUTO_FREE char *growth = describe_growth(before, after);

	fputs("| ", out);
	write_code(out, name, strlen(name));
	fprintf(out, " | %.*f | %.*f | %s%s |", decimals, before, decimals, after, growth,
		fails ? " **fails**" : "");
}

void ps_write_markdown(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_COMPARISON struct ps_comparison comparison = ps_compare(recording, view);
	PS_AUTO_FREE char *first = ps_figure_name(comparison.columns[0]);
	PS_AUTO_FREE char *second = ps_figure_name(comparison.columns[1]);
	PS_AUTO_FREE char *remarks = NULL;
	size_t size;
	FILE *text = open_memstream(&remarks, &size);

	fprintf(out, "### probesmith %s: ", ps_kinds[recording->kind].name);
	if (view->is_gated)
		write_verdict(out, &comparison, view);
	fprintf(out, "%s\n\n", view->is_gated ? "" : "what changed");
	if (text) {
		write_remarks(text, &comparison, view);
		fclose(text);
	}
	for (const char *line = remarks, *end; line && (end = strchr(line, '\n')); line = end + 1) {
		write_code(out, line, (size_t)(end - line));
		fputs("\n\n", out);
	}
	fputs("| in all | base | new | change |\n|---|--:|--:|--:|\n", out);
	for (size_t i = 0; i < comparison.total_count; i++) {
		const struct ps_total_change *total = &comparison.totals[i];

		write_cells(out, total->name, total->values[PS_BEFORE], total->values[PS_AFTER],
			    total->decimals, total->fails);
		fputc('\n', out);
	}
	fprintf(out, "\n| name | base %s | new %s | change | %s | change |\n", first, first,
		second);
	fputs("|---|--:|--:|--:|--:|--:|\n", out);
	for (size_t i = 0; i < rows_shown(&comparison, view); i++) {
		const struct ps_change *change = &comparison.changes.items[i];
		double after = shown(&comparison, change, PS_AFTER, 1);
		int decimals = decimals_of(&comparison, 1);

		write_cells(out, change->name, shown(&comparison, change, PS_BEFORE, 0),
			    shown(&comparison, change, PS_AFTER, 0), decimals_of(&comparison, 0),
			    change->fails);
		fprintf(out, " %.*f | %+.*f |\n", decimals, after, decimals,
			after - shown(&comparison, change, PS_BEFORE, 1));
	}
	fputc('\n', out);
	write_count(out, &comparison, view);
}

static const char *key_of(enum ps_order column)
{
	const struct ps_metric_row *metric = &ps_metrics[ps_order_metric(column)];

	return column >= PS_BY_TOTAL ? metric->total : metric->name;
}

static void open_row(FILE *out, size_t position, const char *name, bool fails)
{
	fprintf(out, "%s\n  {\"fails\": %s", position ? "," : "", fails ? "true" : "false");
	ps_json_text(out, "name", name);
}

void ps_write_comparison(FILE *out, const struct ps_comparison *comparison,
			 const struct ps_view *view, size_t most_rows)
{
	fprintf(out, "{\"format\": %d, \"kind\": \"comparison\"", PS_JSON_FORMAT);
	if (view->per)
		ps_json_text(out, "per", view->per);
	if (view->is_gated)
		fprintf(out, ", \"fail_over\": %.15g, \"failed\": %s", view->fail_over,
			comparison->failures ? "true" : "false");
	for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
		fprintf(out, ",\n \"%s\": ", side == PS_BEFORE ? "base" : "new");
		ps_json_begin(out, comparison->sides[side]);
		ps_json_count(out, "divisor", comparison->per[side]);
		if (comparison->sides[side]->totals[PS_SAMPLES])
			ps_json_count(out, "samples", comparison->sides[side]->totals[PS_SAMPLES]);
		ps_json_outcome(out, comparison->sides[side]);
		fputc('}', out);
	}
	fputs(",\n \"totals\": [", out);
	for (size_t i = 0; i < comparison->total_count; i++) {
		const struct ps_total_change *total = &comparison->totals[i];

		open_row(out, i, total->name, total->fails);
		fprintf(out, ", \"before\": %.15g, \"after\": %.15g}", total->values[PS_BEFORE],
			total->values[PS_AFTER]);
	}
	fprintf(out, "],\n \"figures\": [\"%s\", \"%s\"]", key_of(comparison->columns[0]),
		key_of(comparison->columns[1]));
	ps_json_count(out, "changed", comparison->changes.count);
	ps_json_count(out, "within_error", comparison->unsure);
	fputs(",\n \"rows\": [", out);
	for (size_t i = 0; i < comparison->changes.count && i < most_rows; i++) {
		const struct ps_change *change = &comparison->changes.items[i];

		open_row(out, i, change->name, change->fails);
		for (int column = 0; column < 2; column++)
			fprintf(out,
				", \"%s\": {\"before\": %.15g, \"after\": %.15g, \"error\": %.6g}",
				key_of(comparison->columns[column]),
				ps_change_value(comparison, change, PS_BEFORE, column),
				ps_change_value(comparison, change, PS_AFTER, column),
				ps_change_error(comparison, change, column));
		fputc('}', out);
	}
	fputs("]}\n", out);
}

void ps_write_changes_json(FILE *out, const struct ps_recording *recording,
			   const struct ps_view *view)
{
	PS_AUTO_COMPARISON struct ps_comparison comparison = ps_compare(recording, view);

	ps_write_comparison(out, &comparison, view, SIZE_MAX);
}
