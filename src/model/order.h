/* Puts a recording's rows in the order that reports show. */
#pragma once

#include "model/recording.h"

enum ps_order {
	PS_BY_DEFAULT, /* calls, faults or misses */
	PS_BY_CALLS,
	PS_BY_SELF,
	PS_BY_TOTAL,
	PS_BY_MINOR,
	PS_BY_MAJOR,
	PS_BY_MISSES,
	PS_BY_HITS,
	PS_BY_NAME,
};

/* Fails if there is no such order for that kind of recording. */
bool ps_order_parse(const char *word, enum ps_kind kind, enum ps_order *order);
const char *ps_order_choices(enum ps_kind kind);

bool ps_order_needs_time(enum ps_order order);

/* The figure that an order ranks by. */
uint64_t ps_function_rank(const struct ps_function *function, enum ps_kind kind,
			  enum ps_order order);

void ps_recording_sort(struct ps_recording *recording, enum ps_order order);
