#include "cli/stack.h"

#include "cli/reporting.h"
#include "report/stacks.h"
#include "stack/stacks.h"
#include "target/process.h"

#define PATIENCE_NS 5000000000

static int write_outputs(struct ps_reporting *reporting, const struct ps_snapshot *snapshot)
{
	int status = EXIT_SUCCESS;

	for (size_t i = 0; i < reporting->output_count; i++) {
		struct ps_output *output = &reporting->outputs[i];

		if (ps_output_open(output) < 0) {
			status = EXIT_FAILURE;
			continue;
		}
		if (output->format == ps_json_format)
			ps_snapshot_write_json(output->stream, snapshot);
		else
			ps_snapshot_write_text(output->stream, snapshot);
		if (ps_output_commit(output) < 0)
			status = EXIT_FAILURE;
	}
	return status;
}

static int show_stacks(pid_t pid, struct ps_reporting *reporting)
{
	struct ps_process_status process;

	if (!ps_process_status(pid, &process) || process.zombie) {
		ps_process_explain(pid, 0);
		return EXIT_FAILURE;
	}

	const struct ps_inspection inspection = {.patience_ns = PATIENCE_NS};
	PS_AUTO_STACKS struct ps_stacks *stacks = NULL;
	PS_AUTO_FREE char *why = NULL;
	enum ps_stacks_result result = ps_stacks_open(process.leader, &stacks, &why);
	const struct ps_snapshot *snapshot =
		stacks ? ps_stacks_snapshot(stacks, &inspection, &why) : NULL;

	if (result == PS_STACKS_NO_INTERPRETER)
		ps_process_explain(pid, 0);
	else if (why)
		ps_say("%s", why);
	if (!snapshot)
		return EXIT_FAILURE;

	int status = write_outputs(reporting, snapshot);

	for (size_t i = 0; i < snapshot->thread_count; i++) {
		if (snapshot->threads[i].fault) {
			ps_say("a stack of process %d cannot be read, since %s: try again, and if "
			       "the process is stopped, let it run for a moment first",
			       (int)pid, snapshot->threads[i].fault);
			return EXIT_FAILURE;
		}
	}
	return status;
}

static bool wants_other_format(const struct ps_reporting *reporting)
{
	const struct ps_format *format = reporting->format;

	if (format)
		return format != ps_text_format && format != ps_json_format;
	for (size_t i = 0; i < reporting->output_count; i++) {
		format = ps_format_of_path(reporting->outputs[i].path);
		if (format != ps_text_format && format != ps_json_format)
			return true;
	}
	return false;
}

static int run_stack(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{"pid", required_argument, NULL, 'p'},
		{"output", required_argument, NULL, 'o'},
		{"format", required_argument, NULL, PS_OPTION_FORMAT},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	struct ps_reporting reporting = {0};
	pid_t pid = 0;

	for (int option; (option = getopt_long(argc, argv, ":p:o:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option == 'p' && pid)
			return ps_usage_error(command, "give one process, with -p");
		if (option == PS_OPTION_FORMAT && !ps_format_named(optarg))
			return ps_usage_error(command, "--format takes text or json, not '%s'",
					      optarg);
		if (option == 'p' ? ps_parse_pid(command, optarg, &pid)
				  : ps_reporting_option(command, option, argv, &reporting))
			return PS_EXIT_USAGE;
	}
	if (!pid || optind != argc)
		return ps_usage_error(command, "give one process, with -p");
	if (wants_other_format(&reporting))
		return ps_usage_error(command,
				      "stack writes text or json: give one to --format, or "
				      "name the file .txt or .json");

	int status = ps_reporting_settle(command, PS_KIND_FLOW, STDOUT_FILENO, &reporting);

	return status ? status : show_stacks(pid, &reporting);
}

/* clang-format off */
const struct ps_command ps_stack_command = {
	.name = "stack",
	.summary = "print the stack of every thread, even of a blocked process",
	.run = run_stack,
	.usage = "[OPTIONS] -p PID",
	.help = "Prints the Perl or Ruby stack of every thread of a process, innermost frame first.\n"
		"It runs no code in the process, and needs only the right to ptrace it.\n\n"
		"  -p, --pid PID        read this process\n"
		"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
		"      --format FORMAT  text or json\n",
};
/* clang-format on */
