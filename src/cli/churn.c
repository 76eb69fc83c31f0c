#include "cli/trace.h"

/* clang-format off */
const struct ps_command ps_churn_command = {
	.name = "churn",
	.summary = "find the work that the interpreter does over and over",
	.run = ps_trace_main,
	.usage = "[OPTIONS] -p PID | -- COMMAND...",
	.help = PS_PROCESS_HELP PS_TABLE_HELP PS_APP_HELP PS_SANDBOX_HELP,
};
/* clang-format on */
