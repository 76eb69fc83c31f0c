/* The options that tell a meter more than its job. */
#pragma once

#include "cli/reporting.h"
#include "source/source.h"

enum {
	PS_OPTION_SPAN = PS_OPTION_OWN,
	PS_OPTION_SLOWER_THAN,
	PS_OPTION_KEEP,
	PS_OPTION_BY_KEY,
	PS_OPTION_NO_CPU_CLOCK,
	PS_OPTION_HOLDERS,
	PS_OPTION_GC,
	PS_OPTION_KEEP_JIT,
	PS_OPTION_AFTER_WISHES,
};

/* clang-format off */
#define PS_WISH_OPTIONS \
	{"span", required_argument, NULL, PS_OPTION_SPAN}, \
	{"slower-than", required_argument, NULL, PS_OPTION_SLOWER_THAN}, \
	{"keep", required_argument, NULL, PS_OPTION_KEEP}, \
	{"by-key", required_argument, NULL, PS_OPTION_BY_KEY}, \
	{"no-cpu-clock", no_argument, NULL, PS_OPTION_NO_CPU_CLOCK}, \
	{"holders", no_argument, NULL, PS_OPTION_HOLDERS}, \
	{"gc", no_argument, NULL, PS_OPTION_GC}, \
	{"keep-jit", no_argument, NULL, PS_OPTION_KEEP_JIT}
/* clang-format on */

static inline bool ps_is_wish(int option)
{
	return option >= PS_OPTION_SPAN && option < PS_OPTION_AFTER_WISHES;
}

/* The commands that have an option, as a sum of PS_OF(). For any other option it is all. */
unsigned ps_kinds_with_wish(int option);

/* Both return 0, or the exit status. */
int ps_take_wish(const struct ps_command *command, int option, struct ps_source_options *options);
int ps_settle_wishes(const struct ps_command *command, struct ps_source_options *options);
