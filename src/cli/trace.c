/* The command lines of the tracing commands. */
#include "cli/trace.h"

#include <string.h>
#include <strings.h>

#include "util/kit.h"

#ifdef HAVE_METER
#include "cli/run.h"
#include "cli/wishes.h"
#include "follow/command.h"

#define DEFAULT_TABLE_SIZE (1 << 18)
/* RuboCop takes 620,000 paths for one long file, and churn 209,000 rows while Rails starts. */
#define LARGE_TABLE_SIZE (1 << 20)
#define WITH_LARGE_TABLE (PS_OF(CALLS) | PS_OF(FAULTS) | PS_OF(CHURN))
#define MAX_TABLE_SIZE (1 << 24)
#define DEFAULT_RATE 99
#define MAX_RATE 10000
#define MAX_SECONDS 1e9
#define METER_ONLY (PS_OF(LATENCY) | PS_OF(MEMORY) | PS_OF(CHURN))

enum {
	OPTION_BINARY = PS_OPTION_AFTER_WISHES,
	OPTION_AFTER,
	OPTION_DEPTH,
	OPTION_EVERY,
	OPTION_FORCE,
	OPTION_GLOBAL,
	OPTION_KEEP_FILES,
	OPTION_NO_PTRACE,
	OPTION_NO_TIME,
	OPTION_PTRACE,
	OPTION_RATE,
	OPTION_TABLE_SIZE,
	OPTION_TOTALS,
	OPTION_VIA,
};

static const struct option options[] = {
	PS_REPORTING_OPTIONS,
	PS_WISH_OPTIONS,
	{"pid", required_argument, NULL, 'p'},
	{"binary", required_argument, NULL, OPTION_BINARY},
	{"duration", required_argument, NULL, 'd'},
	{"depth", required_argument, NULL, OPTION_DEPTH},
	{"every", required_argument, NULL, OPTION_EVERY},
	{"keep-files", required_argument, NULL, OPTION_KEEP_FILES},
	{"after", required_argument, NULL, OPTION_AFTER},
	{"force", no_argument, NULL, OPTION_FORCE},
	{"global", no_argument, NULL, OPTION_GLOBAL},
	{"no-ptrace", no_argument, NULL, OPTION_NO_PTRACE},
	{"no-time", no_argument, NULL, OPTION_NO_TIME},
	{"ptrace", no_argument, NULL, OPTION_PTRACE},
	{"rate", required_argument, NULL, OPTION_RATE},
	{"table-size", required_argument, NULL, OPTION_TABLE_SIZE},
	{"totals", no_argument, NULL, OPTION_TOTALS},
	{"via", required_argument, NULL, OPTION_VIA},
	{"help", no_argument, NULL, 'h'},
	{0},
};

/* The commands that have an option, as a sum of PS_OF(). */
static unsigned kinds_with(int option)
{
	switch (option) {
	case OPTION_DEPTH:
		return PS_OF(FLOW);
	case OPTION_GLOBAL:
	case OPTION_TOTALS:
		return PS_OF(CACHE);
	case OPTION_NO_TIME:
		return PS_OF(CALLS);
	case OPTION_RATE:
		return PS_OF(PROFILE) | PS_OF(LATENCY);
	case OPTION_VIA:
		return PS_OF(CALLS) | PS_OF(CACHE) | METER_ONLY;
	case OPTION_FORCE:
		return PS_OF(CALLS) | PS_OF(FLOW) | PS_OF(FAULTS);
	case OPTION_BINARY:
		return ~(PS_OF(PROFILE) | METER_ONLY);
	case OPTION_PTRACE:
		return ~PS_OF(PROFILE);
	case OPTION_AFTER:
	case OPTION_EVERY:
	case OPTION_KEEP_FILES:
	case OPTION_TABLE_SIZE:
	case PS_OPTION_SORT:
	case PS_OPTION_TOP:
		return ~PS_OF(FLOW);
	default:
		return ps_kinds_with_wish(option);
	}
}

static int parse_seconds(const struct ps_command *command, const char *option, double least,
			 uint64_t *ns)
{
	char *end;
	double seconds = strtod(optarg, &end);

	if (*end || !(seconds >= least && seconds <= MAX_SECONDS))
		return ps_usage_error(command, "%s takes seconds, such as 10 or 0.5, not '%s'",
				      option, optarg);
	*ns = (uint64_t)(seconds * 1e9 + 0.5);
	return 0;
}

static int parse_via(const struct ps_command *command, const struct ps_source_type **via)
{
	*via = strcasecmp(optarg, ps_meter_source.name) == 0 ? &ps_meter_source : &ps_bpf_source;
	if (strcasecmp(optarg, (*via)->name) != 0)
		return ps_usage_error(command, "--via takes meter or probes, not '%s'", optarg);
	return 0;
}

static int settle_via(const struct ps_command *command, struct ps_session_options *session,
		      const struct ps_reporting *reporting)
{
	enum ps_order order = reporting->view.order;

	if (session->source.untimed && ps_order_needs_time(order))
		return ps_usage_error(command, "--sort %s needs times: leave out --no-time",
				      reporting->sort);
	for (size_t i = 0; session->command && i < reporting->output_count; i++)
		session->quiet |= !reporting->outputs[i].path &&
				  reporting->outputs[i].format != ps_text_format;

	const struct ps_source_type *const *able = ps_sources_for(&session->source);

	session->source.chosen = session->via;
	session->source.chosen |= !able[1] && able[0] != &ps_meter_source;
	if (session->source.keep_jit && able[0] != &ps_meter_source)
		return ps_usage_error(command, "--keep-jit needs the meter: leave out %s",
				      session->binary ? "--binary" : "--global");
	if (session->via && !able[1] && able[0] == &ps_meter_source && session->via != able[0])
		return ps_usage_error(command, "this needs the meter: leave out --via probes");
	if (session->via && !able[1] && session->via != able[0])
		return ps_usage_error(command, "the meter cannot do %s: leave out --via meter",
				      session->binary ? "--binary" : "--global");
	return 0;
}

static int take_option(const struct ps_command *command, int option, char **argv,
		       struct ps_session_options *session, struct ps_reporting *reporting,
		       struct ps_periods *periods)
{
	uint64_t number = 0;
	int status;

	if ((option == 'p' || option == OPTION_BINARY) && (session->pid || session->binary))
		return ps_usage_error(command, "give only one -p PID or --binary FILE");
	switch (option) {
	case 'p':
		return ps_parse_pid(command, optarg, &session->pid);
	case 'd':
		return parse_seconds(command, "-d", 0.001, &session->duration_ns);
	case OPTION_EVERY:
		return parse_seconds(command, "--every", 0.1, &periods->every_ns);
	case OPTION_KEEP_FILES:
		return ps_parse_count(command, "--keep-files", 1, INT32_MAX, &periods->keep);
	case OPTION_AFTER:
		if (periods->courier.command)
			return ps_usage_error(command, "give --after only once");
		periods->courier.command = optarg;
		return 0;
	case OPTION_BINARY:
		session->binary = optarg;
		return 0;
	case OPTION_DEPTH:
		status = ps_parse_count(command, "--depth", 1, INT32_MAX, &number);
		session->source.flow_levels = (uint32_t)number;
		return status;
	case OPTION_RATE:
		status = ps_parse_count(command, "--rate", 1, MAX_RATE, &number);
		session->source.rate = (uint32_t)number;
		return status;
	case OPTION_TABLE_SIZE:
		status = ps_parse_count(command, "--table-size", 16, MAX_TABLE_SIZE, &number);
		session->source.table_size = (uint32_t)number;
		return status;
	case OPTION_FORCE:
		session->source.force = true;
		return 0;
	case OPTION_GLOBAL:
		session->source.global_cache = true;
		return 0;
	case OPTION_TOTALS:
		session->source.totals_only = true;
		return 0;
	case OPTION_NO_PTRACE:
		session->holding = PS_HOLD_NEVER;
		return 0;
	case OPTION_PTRACE:
		session->holding = PS_HOLD_ALWAYS;
		return 0;
	case OPTION_NO_TIME:
		session->source.untimed = true;
		return 0;
	case OPTION_VIA:
		return parse_via(command, &session->via);
	default:
		if (ps_is_wish(option))
			return ps_take_wish(command, option, &session->source);
		return ps_reporting_option(command, option, argv, reporting);
	}
}

int ps_trace_main(const struct ps_command *command, int argc, char **argv)
{
	struct ps_session_options session = {.source = {.table_size = DEFAULT_TABLE_SIZE,
							.rate = DEFAULT_RATE,
							.flow_levels = UINT32_MAX}};
	enum ps_kind *kind = &session.source.kind;
	PS_AUTO_REPORTING struct ps_reporting reporting = {0};
	struct ps_periods periods = {0};
	int status = 0, option, index = 0;

	while (strcmp(ps_kinds[*kind].name, command->name) != 0)
		++*kind;
	if (WITH_LARGE_TABLE & PS_BIT(*kind))
		session.source.table_size = LARGE_TABLE_SIZE;
	while (!status && (option = getopt_long(argc, argv, "+:p:d:o:h", options, &index)) != -1) {
		if (option == 'h')
			return ps_help(command);
		if (!(kinds_with(option) & PS_BIT(*kind)))
			return ps_usage_error(command, "%s has no option --%s", command->name,
					      options[index].name);
		status = take_option(command, option, argv, &session, &reporting, &periods);
	}
	if (status)
		return status;
	session.command = optind < argc ? argv + optind : NULL;
	session.source.following = !session.binary;
	session.source.launched = session.command;
	session.source.holds_all = session.holding == PS_HOLD_ALWAYS;
	if (!!session.command + !!session.pid + !!session.binary != 1)
		return ps_usage_error(command, "give one of -p PID%s and -- COMMAND",
				      kinds_with(OPTION_BINARY) & PS_BIT(*kind) ? ", --binary FILE"
										: "");
	if (periods.every_ns && ps_periods_check_patterns(command, &reporting))
		return PS_EXIT_USAGE;
	status = ps_reporting_settle(command, *kind,
				     session.command ? STDERR_FILENO : STDOUT_FILENO, &reporting);
	if (!status)
		status = ps_periods_settle(command, &periods, &reporting);
	if (!status)
		status = settle_via(command, &session, &reporting);
	if (!status)
		status = ps_settle_wishes(command, &session.source);
	if (!status && session.command)
		status = ps_command_check(session.command);
	if (status)
		return status;

	PS_AUTO_FREE char *binary = session.binary ? ps_kit_resolve(session.binary) : NULL;

	if (session.binary && !binary)
		return EXIT_FAILURE;
	session.binary = binary;
	session.tags = reporting.tags;
	return ps_run_trace(&session, &reporting, &periods);
}
#else
int ps_trace_main(const struct ps_command *command, int argc, char **argv)
{
	if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
		return ps_help(command);
	ps_say("%s needs Linux: use `probesmith example`", command->name);
	return EXIT_FAILURE;
}
#endif
