#include "cli/trace.h"

/* clang-format off */
const struct ps_command ps_memory_command = {
	.name = "memory",
	.summary = "find what allocates, what leaks, and what holds it",
	.run = ps_trace_main,
	.usage = "[OPTIONS] -p PID | -- COMMAND...",
	.help = PS_PROCESS_HELP
	"      --holders        say what keeps it alive; this pauses each process at the end\n"
	"      --gc             have Ruby collect its garbage before what is alive is counted\n"
	"      --sort KEY       live_bytes (default), live, allocated_bytes, allocated or name\n"
	PS_TABLE_HELP PS_APP_HELP PS_SANDBOX_HELP,
};
/* clang-format on */
