/* The clock that a meter reads: the processor's own counter where that can be trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ps_clock {
	bool is_tsc;
	uint64_t first_tick, first_ns;
};

struct ps_clock ps_clock_new(void);
uint64_t ps_clock_now(const struct ps_clock *clock);

/* As measured since the clock was made; after a second, always the same. */
double ps_clock_ns_per_tick(const struct ps_clock *clock);
