/* The kinds of recording, and what each shows of the table of metrics. */
#pragma once

#include "model/metric.h"
#include "util/util.h"

enum ps_kind {
	PS_KIND_CALLS,
	PS_KIND_FAULTS,
	PS_KIND_CACHE,
	PS_KIND_PROFILE,
	PS_KIND_LATENCY,
	PS_KIND_MEMORY,
	PS_KIND_CHURN,
	PS_KIND_FLOW,
	PS_KINDS,
};

#define PS_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))
#define PS_BIT(member) (1U << (member))
#define PS_OF(kind) PS_BIT(PS_KIND_##kind)

extern const struct ps_kind_row {
	const char *name;
	enum {
		PS_STREAM, /* written as it happens, and not kept */
		PS_TREE,   /* stacks of calls */
		PS_SITES,  /* lines, with labels and no callers */
	} shape;
	enum ps_metric rank;   /* what tables are sorted by, unless the user chooses */
	enum ps_metric weight; /* what graphs and comparisons go by */
	enum ps_metric gate;   /* what --fail-over goes by: a count, where there is one */
	bool has_lines;	       /* its paths have lines and labels, and it quotes the source */
	bool is_sampled; /* its stacks are samples at a rate, so their figures are estimates */
} ps_kinds[PS_KINDS];

extern const struct ps_metric_row {
	const char *name;   /* in JSON */
	const char *total;  /* the name of its sum with all callees, if that makes sense */
	const char *word;   /* for --sort, and over a column */
	const char *weight; /* in pprof and on the page */
	enum {
		PS_TIMES,
		PS_NANOSECONDS,
		PS_BYTES,
	} unit;
	enum {
		PS_SUM,	  /* over stacks, processes and time */
		PS_LEVEL, /* over stacks and processes, but not time: bytes alive, say */
		PS_PEAK,  /* the greatest holds */
	} adds;
	unsigned parts; /* if it is not measured, the earlier metrics of which it is the sum */
	bool is_event;	/* a loss is counted in these */
	bool is_clock;	/* a view shows one of these, which --clock chooses by its weight */
	/* The kinds that have it in JSON; in tables; and there but not in pprof. */
	unsigned kept, shown, background;
} ps_metrics[PS_METRICS];

_Static_assert(PS_METRICS < 32, "sets of metrics are bits of an unsigned");

static inline uint64_t ps_metric_add(enum ps_metric metric, uint64_t left, uint64_t right)
{
	if (ps_metrics[metric].adds == PS_PEAK)
		return left > right ? left : right;
	return left + right;
}

/* Each figure of a row has an order that ranks by it: add its metric to one of the last two. */
enum ps_order {
	PS_BY_DEFAULT,
	PS_BY_NAME,
	PS_BY_OWN,
	PS_BY_TOTAL = PS_BY_OWN + PS_METRICS,
};

static inline enum ps_metric ps_order_metric(enum ps_order order)
{
	return (order - PS_BY_OWN) % PS_METRICS;
}

/* Fails if there is no such order for that kind of recording. */
bool ps_order_parse(const char *word, enum ps_kind kind, enum ps_order *order);
char *ps_order_choices(enum ps_kind kind);
bool ps_order_needs_time(enum ps_order order);

struct ps_metric_list {
	enum ps_metric items[PS_METRICS];
	size_t count;
};

/* The metrics that a kind shows: LEAD first, unless it is PS_METRICS, and else the calls last. */
struct ps_metric_list ps_metrics_shown(enum ps_kind kind, enum ps_metric lead);
