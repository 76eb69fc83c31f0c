#include "cli/trace.h"

/* clang-format off */
const struct ps_command ps_latency_command = {
	.name = "latency",
	.summary = "find why the slowest requests were slow",
	.run = ps_trace_main,
	.usage = "[OPTIONS] -p PID | -- COMMAND...",
	.help = "Times every call of the chosen subs or methods, and says why the slowest were slow. Other\n"
		"code stays compiled, and only the right to ptrace the target is needed.\n\n"
		"      --span NAME      time this, where * stands for any text; may be repeated\n"
		"                       (default: the request method of Rack, Sidekiq, PSGI or Mojolicious)\n"
		"      --slower-than T  keep no call that took less, such as 200ms\n"
		"      --keep N         keep the N slowest calls (default: 20)\n"
		"      --by-key KEY     record this key of a call's first argument, such as PATH_INFO\n"
		"      --no-cpu-clock   estimate CPU time from samples, so a call makes no system call\n"
		"      --rate HZ        samples of each thread in a second (default: 99)\n"
		PS_PROCESS_HELP PS_TABLE_HELP PS_APP_HELP PS_SANDBOX_HELP
		"      --sort KEY       spans by total (their time, the default) or name\n",
};
/* clang-format on */
