/* Any recording as stacks of titled frames, which is what profile viewers take. */
#pragma once

#include "report/report.h"

#define PS_GRAPH_DEPTH 1024

/*
 * Fills GRAPH, whose functions have their titles for names. These formats repeat each stack whole,
 * so a deep one is shortened to its outermost frames, "(deeper calls)" and its innermost. A cache's
 * stack is a reason, and under it a site. Returns the metrics to write, the main one first.
 * Unless it is DETAILED, it has no lines or labels.
 */
struct ps_metric_list ps_graph_make(const struct ps_recording *recording,
				    const struct ps_view *view, bool detailed,
				    struct ps_recording *graph);

/* Fills STACK, which has room for PS_GRAPH_DEPTH, with paths, innermost first. Returns how many. */
size_t ps_graph_stack(const struct ps_recording *graph, size_t path, uint64_t *stack);
