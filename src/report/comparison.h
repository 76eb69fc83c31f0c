/* What changed between a view's base and a recording, and what of that fails the view's gate. */
#pragma once

#include "report/match.h"

/* A figure of the whole recording. */
struct ps_total_change {
	char *name;
	double values[2]; /* as text shows them */
	int decimals;
	bool fails, is_span;
};

struct ps_comparison {
	const struct ps_recording *sides[2];
	enum ps_order columns[2]; /* the gate goes by the first */
	uint64_t per[2];	  /* what each side's figures are divided by */
	double sureness;	  /* how many standard errors a change must be above */
	struct ps_total_change *totals;
	size_t total_count;
	struct ps_changes changes; /* those that the view wants, in its order */
	size_t unsure;		   /* rows left out, whose change is within the sampling error */
	size_t failures;	   /* among totals and changes */
};

struct ps_comparison ps_compare(const struct ps_recording *recording, const struct ps_view *view);
void ps_comparison_free(struct ps_comparison *comparison);
#define PS_AUTO_COMPARISON PS_CLEANUP(ps_comparison_free)

/* A figure, and how far chance could move its change. Both are divided as --per asks. */
double ps_change_value(const struct ps_comparison *comparison, const struct ps_change *change,
		       int side, int column);
double ps_change_error(const struct ps_comparison *comparison, const struct ps_change *change,
		       int column);

/* The calls of the function that --per names; 0 if the recording has none, or does not count any.
 */
uint64_t ps_calls_of(const struct ps_recording *recording, const char *name);

/* For each that fails, a line such as "main::query: calls 2 -> 50 (+2400.0%)". */
struct ps_remarks ps_failures_of(const struct ps_comparison *comparison);

/* The same, of the parts that the view shows. */
struct ps_remarks ps_gate(const struct ps_recording *recording, const struct ps_view *view);

/* Such as "self ms" or "calls". */
char *ps_figure_name(enum ps_order column);

/* The graph of a comparison's page, as JSON. */
void ps_write_difference(FILE *out, const struct ps_comparison *comparison,
			 const struct ps_view *view);
void ps_write_comparison(FILE *out, const struct ps_comparison *comparison,
			 const struct ps_view *view, size_t most_rows);
