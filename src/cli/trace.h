/* What the tracing commands share. */
#pragma once

#include "cli/reporting.h"

int ps_trace_main(const struct ps_command *command, int argc, char **argv);

/* clang-format off */
#define PS_PROCESS_HELP \
	"  -p, --pid PID        trace this process and its descendants\n" \
	"  -d, --duration SECS  stop after this long, and not at Ctrl-C or the target's end\n" \
	"      --ptrace         hold each of COMMAND's processes until it is armed\n" \
	"      --no-ptrace      hold none, even where that would make the result exact\n" \
	"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
#define PS_TARGET_HELP PS_PROCESS_HELP \
	"      --binary FILE    trace every process that runs this interpreter, or build\n"
#define PS_PERIOD_HELP \
	"      --every SECS     write a recording for each period; %n and %t in FILE number and date it\n" \
	"      --keep-files N   remove the oldest of those files, so that N are left\n" \
	"      --after COMMAND  run this program on each finished file; no shell reads it\n" \
	"      --label KEY=VAL  tag the recording; may be repeated\n"
#define PS_TABLE_HELP PS_PERIOD_HELP \
	"      --format FORMAT  " PS_FORMAT_CHOICES "\n" \
	"      --top N          show N rows of text\n" \
	"      --filter TEXT    show the rows whose name or file holds TEXT, in any case\n" \
	"      --table-size N   call paths, or classes at sites, to keep (default: 1048576 for\n" \
	"                       calls, faults and churn, and else 262144)\n"
#define PS_SANDBOX_HELP \
	"      --via meter      start the meter even under a seccomp filter of the target's own\n"
/* clang-format on */
