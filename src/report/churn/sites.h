/* A recording of churn, added up by the application's line. */
#pragma once

#include "report/report.h"

struct ps_churn_place {
	const char *file; /* empty if there is none */
	int64_t line;
};

/* One subject of one kind at a line; or all its subjects, and then `subject` is empty. */
struct ps_churn_site {
	const char *kind, *subject;
	struct ps_churn_place place;
	struct ps_churn_place library; /* where the costliest of its stacks ends, if elsewhere */
	uint64_t count, cost_ns, blocks;
	size_t costliest; /* a path */
	size_t group;	  /* the line's position among the groups */
	enum ps_order order;
};

/* Both are in the view's order. Their strings are the recording's. */
struct ps_churn {
	struct ps_churn_site *sites, *groups;
	size_t site_count, group_count;
};

struct ps_churn ps_churn_of(const struct ps_recording *recording, const struct ps_view *view);
void ps_churn_free(struct ps_churn *churn);
#define PS_AUTO_CHURN PS_CLEANUP(ps_churn_free)

/* The source of that line, or NULL. */
const char *ps_churn_code(const struct ps_recording *recording, struct ps_churn_place place);
