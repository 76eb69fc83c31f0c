#include "cli/reporting.h"

#include <inttypes.h>
#include <strings.h>

int ps_parse_count(const struct ps_command *command, const char *option, uint64_t least,
		   uint64_t most, uint64_t *number)
{
	if (ps_parse_number(optarg, least, most, number))
		return 0;
	return ps_usage_error(command,
			      "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
			      least, most, optarg);
}

static int choose_rows(const struct ps_command *command, struct ps_view *view)
{
	static const char *const words[] = {[PS_VIEW_FUNCTIONS] = "function",
					    [PS_VIEW_LINES] = "line",
					    [PS_VIEW_THREADS] = "thread"};

	for (view->by = PS_VIEW_FUNCTIONS; view->by < PS_COUNT(words); view->by++)
		if (strcasecmp(optarg, words[view->by]) == 0)
			return 0;
	return ps_usage_error(command, "--by takes function, line or thread, not '%s'", optarg);
}

int ps_reporting_option(const struct ps_command *command, int option, char **argv,
			struct ps_reporting *reporting)
{
	const char *fault;
	uint64_t top;

	switch (option) {
	case 'o':
		if (reporting->output_count == PS_MAX_OUTPUTS)
			return ps_usage_error(command, "-o may be given %d times", PS_MAX_OUTPUTS);
		reporting->outputs[reporting->output_count++] =
			(struct ps_output){.path = optarg, .fd = STDOUT_FILENO};
		return 0;
	case PS_OPTION_FORMAT:
		reporting->format = ps_format_named(optarg);
		if (reporting->format)
			return 0;
		return ps_usage_error(command, "--format takes %s, not '%s'", PS_ALL_FORMAT_CHOICES,
				      optarg);
	case PS_OPTION_SORT:
		reporting->sort = optarg;
		return 0;
	case PS_OPTION_BY:
		return choose_rows(command, &reporting->view);
	case PS_OPTION_CALLERS:
		reporting->view.callers = optarg;
		return 0;
	case PS_OPTION_APP:
	case PS_OPTION_APP_ROOT:
		reporting->view.application = true;
		reporting->view.application_folder = option == PS_OPTION_APP ? NULL : optarg;
		if (option == PS_OPTION_APP || *optarg == '/')
			return 0;
		return ps_usage_error(command,
				      "--app-root takes an absolute path, as the target saw it");
	case PS_OPTION_STARTUP:
		reporting->view.startup = true;
		return 0;
	case PS_OPTION_LABEL:
		fault = ps_tags_parse(&reporting->tags, optarg);
		return fault ? ps_usage_error(command, "--label %s: %s", optarg, fault) : 0;
	case PS_OPTION_CLOCK:
		reporting->clock = optarg;
		return 0;
	case PS_OPTION_FILTER:
		reporting->view.filter = optarg;
		return 0;
	case PS_OPTION_TOP:
		if (ps_parse_count(command, "--top", 1, INT32_MAX, &top))
			return PS_EXIT_USAGE;
		reporting->view.top = top;
		return 0;
	default:
		return ps_option_error(command, option, argv);
	}
}

static int choose_format(const struct ps_command *command, enum ps_kind kind,
			 const struct ps_format *chosen, bool compares, struct ps_output *output)
{
	output->format = chosen ? chosen : ps_format_of_path(output->path ? output->path : "");
	if (!output->format)
		return ps_usage_error(command,
				      "the name %s does not tell its format: add --format %s",
				      output->path, PS_ALL_FORMAT_CHOICES);
	if (ps_kinds[kind].shape == PS_STREAM && output->format != ps_text_format &&
	    output->format != ps_json_format)
		return ps_usage_error(command, "flow writes text or json; for %s use calls",
				      output->format->name);
	if (ps_kinds[kind].shape == PS_STREAM && ps_output_is_gzipped(output))
		return ps_usage_error(command, "flow does not compress: pipe it to gzip");
	if (output->format->write == ps_write_trace_events && kind != PS_KIND_LATENCY)
		return ps_usage_error(command,
				      "trace events are a timeline, which only latency has");
	if (compares && !output->format->compare)
		return ps_usage_error(command,
				      "--base writes text, json, markdown or html; for pprof, give "
				      "two files to `go tool pprof -diff_base`");
	if (!compares && !output->format->write && output->format->compare)
		return ps_usage_error(command, "%s is for a comparison: use `report --base`",
				      output->format->name);
	if (!compares && !output->format->write)
		return ps_usage_error(
			command,
			"this probesmith was built without pprof: install libprotobuf-c-dev and "
			"protobuf-c-compiler, and configure again");
	if (output->format->binary && ps_output_is_standard(output) && isatty(output->fd))
		return ps_usage_error(command, "%s is not for a terminal: add -o FILE",
				      output->format->name);
	return 0;
}

static int choose_clock(const struct ps_command *command, enum ps_kind kind,
			struct ps_reporting *reporting)
{
	if (kind != PS_KIND_PROFILE)
		return ps_usage_error(command, "--clock is for a profile, which has two");
	for (size_t i = 0; i < PS_METRICS; i++)
		if (ps_metrics[i].is_clock &&
		    strcasecmp(reporting->clock, ps_metrics[i].weight) == 0)
			reporting->view.clock = i;
	return reporting->view.clock
		       ? 0
		       : ps_usage_error(command, "--clock takes cpu or wall, not '%s'",
					reporting->clock);
}

int ps_reporting_settle(const struct ps_command *command, enum ps_kind kind, int fd,
			struct ps_reporting *reporting)
{
	const struct ps_view *view = &reporting->view;
	PS_AUTO_FREE char *choices = ps_order_choices(kind);

	if (reporting->sort && !ps_order_parse(reporting->sort, kind, &reporting->view.order))
		return ps_usage_error(command, "--sort takes %s, not '%s'", choices,
				      reporting->sort);
	if (kind != PS_KIND_PROFILE && (view->by || view->callers))
		return ps_usage_error(command, "--by and --callers are for a profile");
	if (!ps_kinds[kind].has_lines && kind != PS_KIND_CACHE && view->application)
		return ps_usage_error(command,
				      "--app needs lines, and %s records none: use profile",
				      ps_kinds[kind].name);
	if (kind != PS_KIND_CHURN && view->startup)
		return ps_usage_error(command, "--startup is for churn");
	if (view->by && view->callers)
		return ps_usage_error(command, "--callers shows lines: leave out --by");
	if (reporting->clock && choose_clock(command, kind, reporting))
		return PS_EXIT_USAGE;
	if (reporting->output_count == 0)
		reporting->outputs[reporting->output_count++] = (struct ps_output){.fd = fd};
	for (size_t i = 0; i < reporting->output_count; i++)
		if (choose_format(command, kind, reporting->format, view->base,
				  &reporting->outputs[i]))
			return PS_EXIT_USAGE;
	for (size_t i = 0; i < reporting->output_count; i++)
		if (ps_output_check(&reporting->outputs[i]) < 0)
			return EXIT_FAILURE;
	return 0;
}

void ps_reporting_free(struct ps_reporting *reporting)
{
	ps_tags_free(&reporting->tags);
}

void ps_reporting_warn(const struct ps_reporting *reporting, const struct ps_recording *recording)
{
	for (size_t i = 0; i < reporting->output_count; i++) {
		const struct ps_output *output = &reporting->outputs[i];

		if (ps_output_is_standard(output) &&
		    (output->format == ps_text_format || output->format == ps_json_format))
			return;
	}
	ps_write_losses(stderr, recording, "");
}
