#include "cli/wishes.h"

unsigned ps_kinds_with_wish(int option)
{
	if (option == PS_OPTION_KEEP_JIT)
		return PS_OF(CACHE);
	if (option == PS_OPTION_HOLDERS || option == PS_OPTION_GC)
		return PS_OF(MEMORY);
	return ps_is_wish(option) ? PS_OF(LATENCY) : ~0U;
}

int ps_take_wish(const struct ps_command *command, int option, struct ps_source_options *options)
{
	(void)command;
	options->holders |= option == PS_OPTION_HOLDERS;
	options->collects |= option == PS_OPTION_GC;
	options->keep_jit |= option == PS_OPTION_KEEP_JIT;
	return 0;
}

int ps_settle_wishes(const struct ps_command *command, struct ps_source_options *options)
{
	(void)command;
	if (options->holders)
		ps_say("--holders pauses each process at the end, for under a second for each "
		       "million objects");
	return 0;
}
