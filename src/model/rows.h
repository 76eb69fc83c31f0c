/* A recording added up into a sorted table. Every figure of every report comes from here. */
#pragma once

#include "model/recording.h"

/* What tells rows apart: a sum of these, and of PS_BIT() of any labels. */
enum {
	PS_PER_FUNCTION = PS_BIT(PS_LABELS),
	PS_PER_LINE = PS_BIT(PS_LABELS + 1),
	PS_PER_FILE = PS_BIT(PS_LABELS + 2), /* the row's function is then any one of that file */
};

struct ps_row {
	const struct ps_function *function; /* NULL, unless it tells rows apart */
	int64_t line;
	const char *labels[PS_LABELS]; /* likewise */
	uint64_t own[PS_METRICS];
	uint64_t total[PS_METRICS]; /* with its callees, and each only once under recursion */
	uint64_t rank;
	struct ps_tally classes, reasons; /* of a site: its lookups, and its misses */
};

struct ps_rows {
	struct ps_row *items;
	size_t count;
};

/* HAVING is a set of metrics. Unless it is empty, a row in which all those are 0 is left out. */
struct ps_rows ps_rows_make(const struct ps_recording *recording, unsigned keys, unsigned having,
			    enum ps_order order);

/* The main table of a recording: its functions, or its sites with their classes and reasons. */
struct ps_rows ps_rows_main(const struct ps_recording *recording, enum ps_order order);
struct ps_rows ps_rows_invalidations(const struct ps_recording *recording);

/* For each function, where it is in the main table. */
size_t *ps_rows_positions(const struct ps_rows *rows, const struct ps_recording *recording);

void ps_rows_free(struct ps_rows *rows);
#define PS_AUTO_ROWS PS_CLEANUP(ps_rows_free)

static inline uint64_t ps_figure(const struct ps_row *row, enum ps_order order)
{
	return (order >= PS_BY_TOTAL ? row->total : row->own)[ps_order_metric(order)];
}
