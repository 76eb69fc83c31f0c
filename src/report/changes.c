/* What changed between two recordings. A fix moves lines, so rows are matched by name. */
#include "report/report.h"

#include <string.h>

#include "model/merge.h"
#include "report/match.h"

#define DEFAULT_ROWS 20

static uint64_t distance(const struct ps_change *change, int figure)
{
	uint64_t before = change->figures[PS_BEFORE][figure],
		 after = change->figures[PS_AFTER][figure];

	return before > after ? before - after : after - before;
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct ps_change *)left)->name,
		      ((const struct ps_change *)right)->name);
}

static int by_change(const void *left, const void *right)
{
	for (int figure = 0; figure < 2; figure++)
		if (distance(left, figure) != distance(right, figure))
			return distance(left, figure) > distance(right, figure) ? -1 : 1;
	return by_name(left, right);
}

static void write_total(FILE *out, const char *name, double before, double after, int decimals)
{
	fprintf(out, "%-14s %12.*f -> %12.*f", name, decimals, before, decimals, after);
	if (before > 0 && before != after)
		fprintf(out, "  %+.1f%%", 100 * (after - before) / before);
	fputc('\n', out);
}

/* LEFT_OUT holds the figures of each side that the other did not measure. */
static void write_totals(FILE *out, const struct ps_recording *old, const struct ps_recording *new,
			 const struct ps_row *left_out)
{
	write_total(out, "seconds:", (double)old->duration_ns / 1e9, (double)new->duration_ns / 1e9,
		    2);
	for (size_t i = 0; i < PS_METRICS; i++) {
		const struct ps_metric_row *metric = &ps_metrics[i];

		if (!(metric->shown & PS_BIT(new->kind)) || metric->parts || !ps_is_known(old, i) ||
		    !ps_is_known(new, i))
			continue;

		PS_AUTO_FREE char *name =
			ps_decimals(i) ? ps_format("%s ms:",
						   metric->is_clock ? metric->weight : metric->word)
				       : ps_format("%s:", metric->name);

		for (char *at = name; (at = strchr(at, '_'));)
			*at = ' ';
		write_total(out, name, ps_scaled(i, old->totals[i] - left_out[PS_BEFORE].own[i]),
			    ps_scaled(i, new->totals[i] - left_out[PS_AFTER].own[i]),
			    ps_decimals(i));
	}
	if (ps_hit_rate(old) >= 0 && ps_hit_rate(new) >= 0)
		fprintf(out, "%-14s %11.2f%% -> %11.2f%%\n", "hit rate:", ps_hit_rate(old),
			ps_hit_rate(new));
}

/* Not every interpreter or tracer measures what is outside any call, and that is no change. */
static void leave_out_top_level(struct ps_rows *sides, struct ps_row *left_out)
{
	struct ps_row *found[2] = {0};

	for (int side = PS_BEFORE; side <= PS_AFTER; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			if (strcmp(sides[side].items[i].function->label, PS_TOP_LEVEL) == 0)
				found[side] = &sides[side].items[i];
	for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
		if (found[side] && !found[!side]) {
			left_out[side] = *found[side];
			*found[side] = sides[side].items[--sides[side].count];
		}
	}
}

static void write_row(FILE *out, const struct ps_change *change, const enum ps_order *columns)
{
	for (int figure = 0; figure < 2; figure++) {
		enum ps_metric metric = ps_order_metric(columns[figure]);
		double before = ps_scaled(metric, change->figures[PS_BEFORE][figure]);
		double after = ps_scaled(metric, change->figures[PS_AFTER][figure]);

		fprintf(out, "%11.*f %+11.*f ", ps_decimals(metric), after, ps_decimals(metric),
			after - before);
	}
	fprintf(out, " %s\n", change->name);
}

static void write_table(FILE *out, const struct ps_changes *changes, const enum ps_order *columns,
			const struct ps_view *view)
{
	size_t limit = view->top ? view->top : DEFAULT_ROWS, changed = 0;
	PS_AUTO_FREE char *first = ps_heading(columns[0]);
	PS_AUTO_FREE char *second = ps_heading(columns[1]);

	ps_sort(changes->items, changes->count, sizeof(*changes->items),
		view->order == PS_BY_NAME ? by_name : by_change);
	fprintf(out, "\n%11s %11s %11s %11s  NAME\n", first, "CHANGE", second, "CHANGE");
	for (size_t i = 0; i < changes->count; i++) {
		const struct ps_change *change = &changes->items[i];

		if ((distance(change, 0) || distance(change, 1)) && change->wanted &&
		    changed++ < limit)
			write_row(out, change, columns);
	}
	fprintf(out, "%zu of %zu changed rows shown\n", changed < limit ? changed : limit, changed);
}

void ps_write_changes(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	enum ps_metric weight = ps_view_weight(view, recording);
	struct ps_metric_list shown = ps_metrics_shown(recording->kind, weight);
	bool comparable = ps_is_known(recording, weight) && ps_is_known(view->base, weight);
	enum ps_order count = PS_BY_OWN + shown.items[shown.count - 1];
	enum ps_order columns[] = {view->order < PS_BY_OWN ? PS_BY_OWN + weight
							   : ps_view_order(view, recording),
				   count};
	struct ps_rows sides[] = {ps_rows_main(view->base, PS_BY_NAME),
				  ps_rows_main(recording, PS_BY_NAME)};
	struct ps_row left_out[2] = {0};

	if (!comparable || columns[0] == count) {
		columns[0] = count;
		columns[1] = PS_BY_OWN + weight;
	}
	if (!ps_kinds[recording->kind].is_sampled)
		leave_out_top_level(sides, left_out);
	ps_write_losses(out, view->base, "the base is ");
	ps_write_losses(out, recording, "");
	write_totals(out, view->base, recording, left_out);

	struct ps_changes changes = ps_changes_match(recording->kind, sides, columns, count, view);

	/* Times that only one side has would all look like changes. */
	for (size_t i = 0; !comparable && i < changes.count; i++)
		changes.items[i].figures[PS_BEFORE][1] = changes.items[i].figures[PS_AFTER][1];
	write_table(out, &changes, columns, view);
	ps_changes_free(&changes);
	ps_rows_free(&sides[PS_BEFORE]);
	ps_rows_free(&sides[PS_AFTER]);
}
