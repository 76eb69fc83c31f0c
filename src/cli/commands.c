/* What profile, calls, flow, faults and cache say of themselves. */
#include "cli/trace.h"

#define USAGE "[OPTIONS] -p PID | --binary FILE | -- COMMAND..."

/* clang-format off */
#define VIA_HELP \
	"      --via WAY        meter or probes: by default the meter, where there is one\n"
#define FORCE_HELP \
	"      --force          use upstream's probes in a stock interpreter, which can crash it\n"

const struct ps_command ps_profile_command = {
	.name = "profile",
	.summary = "find where the time goes, by function and line",
	.run = ps_trace_main,
	.usage = "[OPTIONS] -p PID | -- COMMAND...",
	.help = "Samples the stack of every Perl or Ruby thread from outside. The target is not paused,\n"
		"its JIT stays on, and only the right to ptrace it is needed.\n\n"
		"  -p, --pid PID        sample this process and its descendants\n"
		"  -d, --duration SECS  stop after this long, and not at Ctrl-C or the target's end\n"
		"      --rate HZ        samples of each thread in a second (default: 99)\n"
		"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
		PS_PERIOD_HELP
		"      --format FORMAT  " PS_FORMAT_CHOICES "\n"
		PS_PROFILE_VIEW_HELP
		"      --top N          show N rows of text (default: 20)\n"
		"      --filter TEXT    show the rows whose name or file holds TEXT, in any case\n"
		"      --sort KEY       self (the default), total, samples or name\n"
		"      --table-size N   keep about 256 bytes of stacks for each (default: 262144)\n",
};

const struct ps_command ps_calls_command = {
	.name = "calls",
	.summary = "count and time each sub or method",
	.run = ps_trace_main,
	.usage = USAGE,
	.help = "Counts the calls of each Perl sub or Ruby method, with the time spent in it\n"
		"(self) and under it (total).\n\n"
		PS_TARGET_HELP PS_TABLE_HELP VIA_HELP FORCE_HELP
		"      --no-time        only count, which costs the target less\n"
		"      --sort KEY       calls (the default), self, total or name\n",
};

const struct ps_command ps_flow_command = {
	.name = "flow",
	.summary = "show each call and return as it happens",
	.run = ps_trace_main,
	.usage = USAGE,
	.help = "Prints each call and return, indented, with its duration. Needs root.\n\n"
		PS_TARGET_HELP FORCE_HELP
		"      --format FORMAT  text or json\n"
		"      --label KEY=VAL  tag the JSON; may be repeated\n"
		"      --depth N        show N levels of calls\n"
		"      --filter TEXT    show the calls whose name or file holds TEXT, in any case\n",
};

const struct ps_command ps_faults_command = {
	.name = "faults",
	.summary = "count page faults by sub or method",
	.run = ps_trace_main,
	.usage = USAGE,
	.help = "Counts the minor and major page faults of each Perl sub or Ruby method, and their\n"
		"total with its callees. Needs root.\n\n"
		PS_TARGET_HELP PS_TABLE_HELP FORCE_HELP
		"      --sort KEY       self (the default), total, minor, major, calls or name\n",
};

const struct ps_command ps_cache_command = {
	.name = "cache",
	.summary = "measure Ruby's method cache, and find the sites that miss it",
	.run = ps_trace_main,
	.usage = USAGE,
	.help = "Prints the misses, hits and hit rate of Ruby's inline method caches, then the worst\n"
		"call sites and who invalidated what. An unpatched Ruby gives totals only.\n\n"
		PS_TARGET_HELP PS_TABLE_HELP VIA_HELP
		"      --sort KEY       misses (the default), hits or name\n"
		"      --totals         count no sites, which costs the target less\n"
		"      --keep-jit       leave YJIT on, and count the lookups that its code still makes\n"
		PS_APP_HELP
		"      --global         measure Ruby 2's global method cache instead\n",
};
/* clang-format on */
