/* What the tracer has learned of its patterns, from all the meters that time spans. */
#pragma once

#include "source/source.h"

#define PS_NEAREST 5

struct ps_spans {
	const struct ps_span_options *options;
	struct ps_pattern_news {
		bool has_matched;
		char *nearest[PS_NEAREST]; /* the best first */
		size_t distances[PS_NEAREST];
	} patterns[PS_MAX_SPANS];
};

/* Takes note of a function that a meter has found, be it a span or only like one. */
void ps_spans_see(struct ps_spans *spans, const struct ps_function *function, bool is_span);

/* Says which patterns have matched nothing, and returns how many. */
uint64_t ps_spans_say_unmatched(const struct ps_spans *spans);
void ps_spans_free(struct ps_spans *spans);
