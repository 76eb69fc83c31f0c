/* Finds which rows of two recordings are the same code, though it may have moved. */
#pragma once

#include "report/report.h"

enum {
	PS_BEFORE,
	PS_AFTER,
};

struct ps_changes {
	struct ps_change {
		char *name;
		uint64_t figures[2][2]; /* before and after, for each of two columns */
		double variances[2][2];
		double distances[2]; /* of each column: its change, if chance does not explain that
				      */
		bool fails;
		bool wanted; /* by the view's filter */

		char *stem; /* the name without the numbers that an edit changes */
		int side;
		uint64_t count;
	} * items;
	size_t count;
};

/* Each array has two elements. COUNT is a figure that equal work leaves equal. */
struct ps_changes ps_changes_match(const struct ps_recording *const *recordings,
				   const struct ps_rows *sides, const enum ps_order *columns,
				   enum ps_order count, const struct ps_view *view);
void ps_changes_free(struct ps_changes *changes);

/* Drops the line from "[app.pl:4]" and "#<Class:app.rb:4>", and the rank from "(eval #2)". */
char *ps_stem_of(const char *name);
