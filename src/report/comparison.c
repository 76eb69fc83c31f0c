/* A fix moves lines, so rows are matched by name. */
#include "report/comparison.h"

#include <math.h>
#include <string.h>

#include "model/latency.h"
#include "model/merge.h"

/* A time that was measured varies from run to run, and most where it is least. */
#define LEAST_SHARE_OF_TIME 0.01
#define BUCKET_WIDTH 1.016
#define ROUNDING 1e-12

double ps_change_value(const struct ps_comparison *comparison, const struct ps_change *change,
		       int side, int column)
{
	return (double)change->figures[side][column] / (double)comparison->per[side];
}

double ps_change_error(const struct ps_comparison *comparison, const struct ps_change *change,
		       int column)
{
	double variance = 0;

	for (int side = PS_BEFORE; side <= PS_AFTER; side++)
		variance += change->variances[side][column] / pow((double)comparison->per[side], 2);
	return comparison->sureness * sqrt(variance);
}

/* Or 0, if chance could have done that. */
static double growth(const struct ps_comparison *comparison, const struct ps_change *change,
		     int column)
{
	double more = ps_change_value(comparison, change, PS_AFTER, column) -
		      ps_change_value(comparison, change, PS_BEFORE, column);

	return fabs(more) > ps_change_error(comparison, change, column) ? more : 0;
}

static bool is_over(const struct ps_view *view, double more, double before)
{
	return view->is_gated && more > before * (view->fail_over / 100 + ROUNDING);
}

/* What was not there before has grown without bound, so it is set against the whole. */
static bool fails(const struct ps_comparison *comparison, const struct ps_change *change,
		  const struct ps_view *view)
{
	const struct ps_recording *base = comparison->sides[PS_BEFORE];
	enum ps_metric metric = ps_order_metric(comparison->columns[0]);
	double whole = (double)base->totals[metric] / (double)comparison->per[PS_BEFORE];
	double before = ps_change_value(comparison, change, PS_BEFORE, 0);
	double more = growth(comparison, change, 0);

	if (base->kind == PS_KIND_LATENCY && view->order < PS_BY_OWN)
		return false;
	if (ps_metrics[metric].unit == PS_NANOSECONDS && more < whole * LEAST_SHARE_OF_TIME)
		return false;
	return is_over(view, more, before > 0 ? before : whole);
}

static struct ps_total_change *add_total(struct ps_comparison *comparison, char *name,
					 double before, double after, int decimals)
{
	struct ps_total_change *total = PS_APPEND(comparison->totals, comparison->total_count);

	*total = (struct ps_total_change){name, {before, after}, .decimals = decimals};
	return total;
}

char *ps_figure_name(enum ps_order column)
{
	const struct ps_metric_row *metric = &ps_metrics[ps_order_metric(column)];
	bool is_time = metric->unit == PS_NANOSECONDS;
	bool is_total = column >= PS_BY_TOTAL;
	const char *own = !is_time	     ? metric->name
			  : metric->is_clock ? metric->weight
					     : metric->word;
	char *name = ps_format("%s%s%s", is_total ? "total " : "",
			       is_total && is_time && !metric->is_clock ? "time" : own,
			       is_time ? " ms" : "");

	for (char *at = name; (at = strchr(at, '_'));)
		*at = ' ';
	return name;
}

/* LEFT_OUT holds the figures of each side that the other did not measure. */
static void add_totals(struct ps_comparison *comparison, const struct ps_view *view,
		       const struct ps_row *left_out)
{
	const struct ps_recording *old = comparison->sides[PS_BEFORE],
				  *new = comparison->sides[PS_AFTER];

	add_total(comparison, ps_strdup("seconds"), (double)old->duration_ns / 1e9,
		  (double)new->duration_ns / 1e9, 2);
	for (size_t i = 0; i < PS_METRICS; i++) {
		bool is_gated = i == ps_order_metric(comparison->columns[0]) && !view->filter;
		struct ps_change whole = {0};

		if (!(ps_metrics[i].shown & PS_BIT(new->kind)) || !ps_is_known(old, i) ||
		    !ps_is_known(new, i) || (ps_metrics[i].parts && !(is_gated && view->is_gated)))
			continue;
		for (int side = PS_BEFORE; side <= PS_AFTER; side++) {
			const uint64_t *totals = comparison->sides[side]->totals;

			whole.figures[side][0] = totals[i] - left_out[side].own[i];
			whole.variances[side][0] = ps_variance(comparison->sides[side], totals, i);
		}

		double unit = ps_scaled(i, 1);

		add_total(comparison, ps_figure_name(PS_BY_OWN + i),
			  ps_change_value(comparison, &whole, PS_BEFORE, 0) * unit,
			  ps_change_value(comparison, &whole, PS_AFTER, 0) * unit,
			  view->per ? 3 : ps_decimals(i))
			->fails = is_gated && fails(comparison, &whole, view);
	}
}

/* The percentile lies between two others, which are closer the more calls there were. */
static double bound(const struct ps_span *span, double share, double errors)
{
	share += errors * sqrt(share * (1 - share) / (double)span->calls);
	return (double)ps_span_percentile_ns(span, fmin(fmax(share, 0), 1));
}

static void add_span(struct ps_comparison *comparison, const struct ps_view *view,
		     const struct ps_span *old, const struct ps_span *new)
{
	static const int percentiles[] = {50, 99};

	for (size_t i = 0; old->calls && new->calls &&i < PS_COUNT(percentiles); i++) {
		double share = percentiles[i] / 100.0, errors = comparison->sureness / M_SQRT2;
		double before = bound(old, share, 0), after = bound(new, share, 0);
		struct ps_total_change *total = add_total(
			comparison, ps_format("%s p%d ms", new->function.label, percentiles[i]),
			before / 1e6, after / 1e6, 3);

		total->is_span = true;
		total->fails =
			is_over(view, after - before, before) &&
			bound(new, share, -errors) > bound(old, share, errors) * BUCKET_WIDTH;
	}
}

static void add_spans(struct ps_comparison *comparison, const struct ps_view *view)
{
	const struct ps_latency *old = comparison->sides[PS_BEFORE]->latency,
				*new = comparison->sides[PS_AFTER]->latency;

	for (size_t i = 0; old && new &&i < new->span_count; i++)
		for (size_t j = 0; j < old->span_count; j++)
			if (!strcmp(new->spans[i].function.label, old->spans[j].function.label) &&
			    ps_view_matches(view, new->spans[i].function.label,
					    new->spans[i].function.file))
				add_span(comparison, view, &old->spans[j], &new->spans[i]);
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

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct ps_change *)left)->name,
		      ((const struct ps_change *)right)->name);
}

static int by_change(const void *left_item, const void *right_item)
{
	const struct ps_change *left = left_item, *right = right_item;
	int order = right->fails - left->fails;

	for (int column = 0; !order && column < 2; column++)
		order = PS_COMPARE(right->distances[column], left->distances[column]);
	return order ? order : by_name(left, right);
}

/* The more rows there are, the further chance takes the worst. This lets one run in 100 through. */
static void sift(struct ps_comparison *comparison, const struct ps_view *view, bool has_second)
{
	struct ps_changes *changes = &comparison->changes;
	size_t kept = 0;

	comparison->sureness = sqrt(2 * log(10 * fmax((double)changes->count, 10)));
	for (size_t i = 0; i < changes->count; i++) {
		struct ps_change change = changes->items[i];

		/* Times that only one side has would all look like changes. */
		if (!has_second)
			change.figures[PS_BEFORE][1] = change.figures[PS_AFTER][1];
		change.distances[0] = fabs(growth(comparison, &change, 0));
		change.distances[1] = has_second ? fabs(growth(comparison, &change, 1)) : 0;
		change.fails = fails(comparison, &change, view);
		if (change.wanted && (change.distances[0] > 0 || change.distances[1] > 0)) {
			comparison->failures += change.fails;
			changes->items[kept++] = change;
			continue;
		}
		comparison->unsure +=
			change.wanted && ps_change_value(comparison, &change, 0, 0) !=
						 ps_change_value(comparison, &change, 1, 0);
		free(change.name);
		free(change.stem);
	}
	changes->count = kept;
	ps_sort(changes->items, kept, sizeof(*changes->items),
		view->order == PS_BY_NAME ? by_name : by_change);
}

uint64_t ps_calls_of(const struct ps_recording *recording, const char *name)
{
	const struct ps_latency *latency = recording->latency;
	uint64_t by_label = 0, by_name = 0;

	for (size_t i = 0; i < (latency ? latency->span_count : recording->path_count); i++) {
		const struct ps_function *function =
			latency ? &latency->spans[i].function
				: &recording->functions[recording->paths[i].function];
		uint64_t calls = latency ? latency->spans[i].calls
					 : ps_value(recording, i, PS_CALLS) +
						   ps_value(recording, i, PS_HITS) +
						   ps_value(recording, i, PS_MISSES);

		by_label += strcmp(function->label, name) == 0 ? calls : 0;
		by_name += strcmp(function->name, name) == 0 ? calls : 0;
	}
	return recording->hits_unknown ? 0 : by_label ? by_label : by_name;
}

struct ps_comparison ps_compare(const struct ps_recording *recording, const struct ps_view *view)
{
	enum ps_metric weight = ps_view_weight(view, recording);
	struct ps_metric_list shown = ps_metrics_shown(recording->kind, weight);
	bool comparable = ps_is_known(recording, weight) && ps_is_known(view->base, weight);
	enum ps_order count = PS_BY_OWN + shown.items[shown.count - 1];
	enum ps_metric lead =
		view->is_gated && !view->clock ? ps_kinds[recording->kind].gate : weight;
	struct ps_comparison comparison = {.sides = {view->base, recording},
					   .columns = {view->order < PS_BY_OWN
							       ? PS_BY_OWN + lead
							       : ps_view_order(view, recording),
						       count},
					   .per = {view->per ? view->calls_per[PS_BEFORE] : 1,
						   view->per ? view->calls_per[PS_AFTER] : 1}};
	struct ps_rows sides[] = {ps_rows_main(view->base, PS_BY_NAME),
				  ps_rows_main(recording, PS_BY_NAME)};
	struct ps_row left_out[2] = {0};

	if (!comparable || comparison.columns[0] == count) {
		comparison.columns[0] = count;
		comparison.columns[1] = PS_BY_OWN + weight;
	}
	if (!ps_kinds[recording->kind].has_lines)
		leave_out_top_level(sides, left_out);
	comparison.changes =
		ps_changes_match(comparison.sides, sides, comparison.columns, count, view);
	sift(&comparison, view, comparable);
	add_totals(&comparison, view, left_out);
	add_spans(&comparison, view);
	for (size_t i = 0; i < comparison.total_count; i++)
		comparison.failures += comparison.totals[i].fails;
	ps_rows_free(&sides[PS_BEFORE]);
	ps_rows_free(&sides[PS_AFTER]);
	return comparison;
}

void ps_comparison_free(struct ps_comparison *comparison)
{
	for (size_t i = 0; i < comparison->total_count; i++)
		free(comparison->totals[i].name);
	free(comparison->totals);
	ps_changes_free(&comparison->changes);
}
