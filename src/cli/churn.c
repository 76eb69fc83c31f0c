#include "cli/trace.h"

/* clang-format off */
const struct ps_command ps_churn_command = {
	.name = "churn",
	.summary = "find the work that the interpreter does over and over",
	.run = ps_trace_main,
	.usage = "[OPTIONS] -p PID | -- COMMAND...",
	.help = "Counts and times invalidated caches and compiled code, regexes compiled at run time,\n"
		"string evals and exceptions, by the application's line. The JIT stays on.\n\n"
		PS_PROCESS_HELP PS_PERIOD_HELP
		"      --format FORMAT  " PS_FORMAT_CHOICES "\n"
		"      --top N          show N lines in text\n"
		"      --filter TEXT    show the lines whose kind, subject or file holds TEXT, in any case\n"
		"      --table-size N   frames to keep, and a subject counts as four (default: 1048576)\n"
		"      --sort KEY       self (the cost, and the default), count or name\n"
		"      --startup        also show what happened while code was loaded\n"
		PS_APP_HELP PS_SANDBOX_HELP,
};
/* clang-format on */
