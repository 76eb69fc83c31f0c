#include "model/kind.h"

#include <strings.h>

const struct ps_kind_row ps_kinds[PS_KINDS] = {
	[PS_KIND_CALLS] = {"calls", PS_TREE, .rank = PS_CALLS, .weight = PS_SELF_NS,
			   .gate = PS_CALLS},
	[PS_KIND_FAULTS] = {"faults", PS_TREE, .rank = PS_FAULTS, .weight = PS_FAULTS,
			    .gate = PS_FAULTS},
	[PS_KIND_CACHE] = {"cache", PS_SITES, .rank = PS_MISSES, .weight = PS_MISSES,
			   .gate = PS_MISSES},
	[PS_KIND_PROFILE] = {"profile", PS_TREE, .rank = PS_CPU_NS, .weight = PS_CPU_NS,
			     .gate = PS_CPU_NS, .has_lines = true, .is_sampled = true},
	[PS_KIND_LATENCY] = {"latency", PS_TREE, .rank = PS_WALL_NS, .weight = PS_WALL_NS,
			     .gate = PS_WALL_NS, .has_lines = true, .is_sampled = true},
	[PS_KIND_MEMORY] = {"memory", PS_TREE, .rank = PS_LIVE_BYTES, .weight = PS_LIVE_BYTES,
			    .gate = PS_ALLOCATED, .has_lines = true},
	[PS_KIND_CHURN] = {"churn", PS_TREE, .rank = PS_COST_NS, .weight = PS_COST_NS,
			   .gate = PS_EVENTS, .has_lines = true},
	[PS_KIND_FLOW] = {.name = "flow"},
};

#define ROW(metric, ...) [metric] = {__VA_ARGS__},
const struct ps_metric_row ps_metrics[PS_METRICS] = {PS_METRIC_TABLE(ROW)};

struct ps_metric_list ps_metrics_shown(enum ps_kind kind, enum ps_metric lead)
{
	struct ps_metric_list list = {{lead}, lead != PS_METRICS};

	for (size_t i = PS_CALLS + 1; i <= PS_METRICS; i++)
		if (i % PS_METRICS != lead && ps_metrics[i % PS_METRICS].shown & PS_BIT(kind))
			list.items[list.count++] = i % PS_METRICS;
	return list;
}

/* Fills ORDERS, which has room for two for each metric, and returns how many. */
static size_t list_orders(enum ps_kind kind, enum ps_order *orders)
{
	struct ps_metric_list shown = ps_metrics_shown(kind, ps_kinds[kind].rank);
	size_t count = 0;

	for (size_t i = 0; i < shown.count; i++) {
		if (i && ps_metrics[shown.items[i]].is_clock)
			continue;
		orders[count++] = PS_BY_OWN + shown.items[i];
		if (ps_metrics[shown.items[i]].total)
			orders[count++] = PS_BY_TOTAL + shown.items[i];
	}
	return count;
}

static const char *word_of(enum ps_order order)
{
	return order >= PS_BY_TOTAL ? "total" : ps_metrics[ps_order_metric(order)].word;
}

bool ps_order_parse(const char *word, enum ps_kind kind, enum ps_order *order)
{
	enum ps_order orders[2 * PS_METRICS];

	*order = PS_BY_NAME;
	for (size_t i = list_orders(kind, orders); i--;)
		if (strcasecmp(word, word_of(orders[i])) == 0)
			*order = orders[i];
	return *order != PS_BY_NAME || strcasecmp(word, "name") == 0;
}

char *ps_order_choices(enum ps_kind kind)
{
	enum ps_order orders[2 * PS_METRICS];
	char *choices = ps_strdup("name");

	for (size_t count = list_orders(kind, orders), i = count; i--;) {
		PS_AUTO_FREE char *rest = choices;

		choices = ps_format("%s%s%s", word_of(orders[i]), i + 1 < count ? ", " : " or ",
				    rest);
	}
	return choices;
}

bool ps_order_needs_time(enum ps_order order)
{
	return order >= PS_BY_OWN && ps_metrics[ps_order_metric(order)].unit == PS_NANOSECONDS;
}
