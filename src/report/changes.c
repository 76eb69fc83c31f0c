/* What changed between two recordings. A fix moves lines, so rows are matched by name. */
#include "report/report.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_ROWS 20

enum {
	BEFORE,
	AFTER
};

struct row {
	char *name;
	uint64_t figures[2][2]; /* before and after: the one that ranks, and one more */
};

struct table {
	struct row *rows;
	size_t count;
};

static void add_row(struct table *table, char *name, int side, uint64_t first, uint64_t second)
{
	struct row *row = PS_APPEND(table->rows, table->count);

	row->name = name;
	row->figures[side][0] = first;
	row->figures[side][1] = second;
}

static enum ps_order order_of(const struct ps_view *view)
{
	return view->order == PS_BY_DEFAULT || view->order == PS_BY_NAME ? PS_BY_SELF : view->order;
}

static void add_rows(struct table *table, const struct ps_recording *recording, int side,
		     enum ps_order order)
{
	for (size_t i = 0; i < recording->function_count; i++) {
		const struct ps_function *function = &recording->functions[i];

		add_row(table, ps_function_title(function), side,
			ps_function_rank(function, recording->kind, order),
			ps_function_rank(function, recording->kind,
					 order == PS_BY_CALLS ? PS_BY_SELF : PS_BY_CALLS));
	}
	for (size_t i = 0; i < recording->site_count; i++) {
		const struct ps_cache_site *site = &recording->sites[i];
		bool hits = order == PS_BY_HITS;

		add_row(table, ps_format("%s (%s)", site->method, ps_basename(site->file)), side,
			hits ? site->hits : site->misses, hits ? site->misses : site->hits);
	}
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct row *)left)->name, ((const struct row *)right)->name);
}

static uint64_t distance(const struct row *row, int figure)
{
	uint64_t before = row->figures[BEFORE][figure], after = row->figures[AFTER][figure];

	return before > after ? before - after : after - before;
}

static int by_change(const void *left, const void *right)
{
	for (int figure = 0; figure < 2; figure++)
		if (distance(left, figure) != distance(right, figure))
			return distance(left, figure) > distance(right, figure) ? -1 : 1;
	return by_name(left, right);
}

static void merge(struct table *table)
{
	size_t kept = 0;

	ps_sort(table->rows, table->count, sizeof(*table->rows), by_name);
	for (size_t i = 0; i < table->count; i++) {
		const struct row *row = &table->rows[i];

		if (!kept || by_name(&table->rows[kept - 1], row) != 0) {
			table->rows[kept++] = *row;
			continue;
		}
		for (int side = BEFORE; side <= AFTER; side++)
			for (int figure = 0; figure < 2; figure++)
				table->rows[kept - 1].figures[side][figure] +=
					row->figures[side][figure];
		free(row->name);
	}
	table->count = kept;
}

static void write_total(FILE *out, const char *name, double before, double after, int decimals)
{
	fprintf(out, "%-14s %12.*f -> %12.*f", name, decimals, before, decimals, after);
	if (before > 0 && before != after)
		fprintf(out, "  %+.1f%%", 100 * (after - before) / before);
	fputc('\n', out);
}

static double sum(const struct ps_recording *recording, enum ps_metric metric)
{
	uint64_t total = 0;

	for (size_t i = 0; i < recording->function_count; i++)
		total += recording->functions[i].own[metric];
	return (double)total;
}

static void write_totals(FILE *out, const struct ps_recording *old, const struct ps_recording *new)
{
	double rates[] = {ps_hit_rate(old), ps_hit_rate(new)};

	write_total(out, "seconds:", (double)old->duration_ns / 1e9, (double)new->duration_ns / 1e9,
		    2);
	if (new->kind == PS_KIND_CACHE) {
		write_total(out, "misses:", (double)old->misses, (double)new->misses, 0);
		if (!old->hits_unknown && !new->hits_unknown)
			write_total(out, "hits:", (double)old->hits, (double)new->hits, 0);
		if (rates[BEFORE] >= 0 && rates[AFTER] >= 0)
			fprintf(out, "%-14s %11.2f%% -> %11.2f%%\n", "hit rate:", rates[BEFORE],
				rates[AFTER]);
		return;
	}
	write_total(out, "calls:", sum(old, PS_CALLS), sum(new, PS_CALLS), 0);
	if (new->kind == PS_KIND_CALLS) {
		if (!old->untimed && !new->untimed)
			write_total(out, "self ms:", sum(old, PS_SELF_NS) / 1e6,
				    sum(new, PS_SELF_NS) / 1e6, 3);
		return;
	}
	write_total(out, "minor faults:", sum(old, PS_MINOR_FAULTS), sum(new, PS_MINOR_FAULTS), 0);
	write_total(out, "major faults:", sum(old, PS_MAJOR_FAULTS), sum(new, PS_MAJOR_FAULTS), 0);
}

/* A title that ends in "ms" has nanoseconds under it. */
static void choose_titles(enum ps_kind kind, enum ps_order order, const char **titles)
{
	const char *self = kind == PS_KIND_CALLS ? "SELF ms" : "FAULTS";

	titles[0] = order == PS_BY_CALLS ? "CALLS" : self;
	titles[1] = order == PS_BY_CALLS ? self : "CALLS";
	if (order == PS_BY_TOTAL)
		titles[0] = kind == PS_KIND_CALLS ? "TOTAL ms" : "TOTAL";
	if (order == PS_BY_MINOR || order == PS_BY_MAJOR)
		titles[0] = order == PS_BY_MINOR ? "MINOR" : "MAJOR";
	if (kind == PS_KIND_CACHE) {
		titles[0] = order == PS_BY_HITS ? "HITS" : "MISSES";
		titles[1] = order == PS_BY_HITS ? "MISSES" : "HITS";
	}
}

static void write_row(FILE *out, const struct row *row, const char *const *titles)
{
	for (int figure = 0; figure < 2; figure++) {
		bool time = strstr(titles[figure], " ms");
		double before = (double)row->figures[BEFORE][figure] / (time ? 1e6 : 1);
		double after = (double)row->figures[AFTER][figure] / (time ? 1e6 : 1);

		fprintf(out, "%11.*f %+11.*f ", time ? 3 : 0, after, time ? 3 : 0, after - before);
	}
	fprintf(out, " %s\n", row->name);
}

void ps_write_changes(FILE *out, const struct ps_recording *recording, const struct ps_view *view)
{
	size_t limit = view->top ? view->top : DEFAULT_ROWS, changed = 0;
	struct table table = {0};
	const char *titles[2];
	bool untimed = recording->untimed || view->base->untimed;
	enum ps_order order = untimed ? PS_BY_CALLS : order_of(view);

	ps_write_losses(out, view->base, "the base is ");
	ps_write_losses(out, recording, "");
	write_totals(out, view->base, recording);
	add_rows(&table, view->base, BEFORE, order);
	add_rows(&table, recording, AFTER, order);
	merge(&table);
	/* Times that only one side has would all look like changes. */
	for (size_t i = 0; untimed && i < table.count; i++)
		table.rows[i].figures[BEFORE][1] = table.rows[i].figures[AFTER][1];
	if (view->order != PS_BY_NAME)
		ps_sort(table.rows, table.count, sizeof(*table.rows), by_change);
	choose_titles(recording->kind, order, titles);
	fprintf(out, "\n%11s %11s %11s %11s  NAME\n", titles[0], "CHANGE", titles[1], "CHANGE");
	for (size_t i = 0; i < table.count; i++) {
		const struct row *row = &table.rows[i];

		if ((distance(row, 0) || distance(row, 1)) &&
		    ps_view_matches(view, row->name, NULL) && changed++ < limit)
			write_row(out, row, titles);
		free(row->name);
	}
	fprintf(out, "%zu of %zu changed rows shown\n", changed < limit ? changed : limit, changed);
	free(table.rows);
}
