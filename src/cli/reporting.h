/* The options that say what to write and where, which all reporting subcommands have. */
#pragma once

#include "cli/cli.h"
#include "report/output.h"

#define PS_MAX_OUTPUTS 16

enum {
	PS_OPTION_FORMAT = 256,
	PS_OPTION_SORT,
	PS_OPTION_TOP,
	PS_OPTION_FILTER,
	PS_OPTION_CLOCK,
	PS_OPTION_BY,
	PS_OPTION_CALLERS,
	PS_OPTION_APP,
	PS_OPTION_APP_ROOT,
	PS_OPTION_STARTUP,
	PS_OPTION_LABEL,
	PS_OPTION_OWN, /* the first that a subcommand may use */
};

/* clang-format off */
#define PS_REPORTING_OPTIONS \
	{"output", required_argument, NULL, 'o'}, \
	{"format", required_argument, NULL, PS_OPTION_FORMAT}, \
	{"sort", required_argument, NULL, PS_OPTION_SORT}, \
	{"clock", required_argument, NULL, PS_OPTION_CLOCK}, \
	{"by", required_argument, NULL, PS_OPTION_BY}, \
	{"callers", required_argument, NULL, PS_OPTION_CALLERS}, \
	{"app", no_argument, NULL, PS_OPTION_APP}, \
	{"app-root", required_argument, NULL, PS_OPTION_APP_ROOT}, \
	{"startup", no_argument, NULL, PS_OPTION_STARTUP}, \
	{"label", required_argument, NULL, PS_OPTION_LABEL}, \
	{"top", required_argument, NULL, PS_OPTION_TOP}, \
	{"filter", required_argument, NULL, PS_OPTION_FILTER}

#define PS_PROFILE_VIEW_HELP \
	"      --clock CLOCK    cpu (the default) or wall: the time that a profile shows\n" \
	"      --by ROW         function, line or thread: the rows of a profile's text\n" \
	"      --callers NAME   show the lines that call this function\n" \
	PS_APP_HELP
#define PS_APP_HELP \
	"      --app            charge libraries to the application's line that called them\n" \
	"      --app-root DIR   the same, and the application is what lies in DIR\n"
/* clang-format on */

struct ps_reporting {
	struct ps_output outputs[PS_MAX_OUTPUTS];
	size_t output_count;
	const struct ps_format *format;
	const char *sort, *clock;
	struct ps_view view;
	struct ps_tags tags;
};

void ps_reporting_free(struct ps_reporting *reporting);
#define PS_AUTO_REPORTING PS_CLEANUP(ps_reporting_free)

/* These return 0, or the exit status. The first also reports an option that it does not know. */
int ps_reporting_option(const struct ps_command *command, int option, char **argv,
			struct ps_reporting *reporting);

/* Chooses the formats and the order, and checks the paths. With no -o the report goes to FD. */
int ps_reporting_settle(const struct ps_command *command, enum ps_kind kind, int fd,
			struct ps_reporting *reporting);

/* Says on standard error that a result is inexact, unless a standard stream has said so. */
void ps_reporting_warn(const struct ps_reporting *reporting, const struct ps_recording *recording);

int ps_parse_count(const struct ps_command *command, const char *option, uint64_t least,
		   uint64_t most, uint64_t *number);
