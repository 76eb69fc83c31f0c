#include "cli/stack.h"

#include "cli/reporting.h"
#include "follow/kin.h"
#include "report/stacks.h"
#include "stack/stacks.h"
#include "target/process.h"

#define PATIENCE_NS 5000000000

enum {
	OPTION_WORKERS = PS_OPTION_OWN,
	OPTION_FIBERS,
	OPTION_LOCKS,
};

/* The processes stay open, since the frames are theirs. */
struct reading {
	struct ps_extras extras;
	struct ps_snapshots snapshots;
	struct ps_table opened;
	bool failed;
};

static int write_outputs(struct ps_reporting *reporting, const struct ps_snapshots *snapshots)
{
	int status = EXIT_SUCCESS;

	for (size_t i = 0; i < reporting->output_count; i++) {
		struct ps_output *output = &reporting->outputs[i];

		if (ps_output_open(output) < 0) {
			status = EXIT_FAILURE;
			continue;
		}
		if (output->format == ps_json_format)
			ps_snapshots_write_json(output->stream, snapshots);
		else
			ps_snapshots_write_text(output->stream, snapshots);
		if (ps_output_commit(output) < 0)
			status = EXIT_FAILURE;
	}
	return status;
}

static bool is_alive(pid_t pid, struct ps_process_status *status)
{
	return ps_process_status(pid, status) && !status->zombie;
}

/* A worker that is no interpreter, or that has ended meanwhile, is passed over. */
static void read_process(struct reading *reading, pid_t pid, bool is_worker)
{
	struct ps_stacks *stacks;
	struct ps_process_status status;
	PS_AUTO_FREE char *why = NULL;
	enum ps_stacks_result result = ps_stacks_open(pid, &stacks, &why);
	const struct ps_snapshot *snapshot = NULL;

	if (stacks) {
		ps_stacks_ask_for(stacks, reading->extras);
		snapshot = ps_stacks_snapshot(
			stacks, &(struct ps_inspection){.patience_ns = PATIENCE_NS}, &why);
	}
	ps_table_put(&reading->opened, (uint64_t)pid, stacks);
	if (snapshot) {
		*PS_APPEND(reading->snapshots.items, reading->snapshots.count) = *snapshot;
		return;
	}
	if (is_worker && (result == PS_STACKS_NO_INTERPRETER || !is_alive(pid, &status)))
		return;
	if (result == PS_STACKS_NO_INTERPRETER)
		ps_process_explain(pid, 0);
	else
		ps_say("%s", why);
	reading->failed = true;
}

static int by_number(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

static void read_workers(struct reading *reading)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_find_kin(&reading->opened, NULL, &pids);

	ps_sort(pids, count, sizeof(*pids), by_number);
	for (size_t i = 0; i < count; i++)
		read_process(reading, pids[i], true);
}

static bool tell_of_fault(const struct ps_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->thread_count; i++) {
		if (snapshot->threads[i].fault) {
			ps_say("a stack of process %d cannot be read, since %s: try again, and if "
			       "the process is stopped, let it run for a moment first",
			       (int)snapshot->pid, snapshot->threads[i].fault);
			return true;
		}
	}
	return false;
}

static void close_stacks(void *stacks)
{
	ps_stacks_close(stacks);
}

static int show_stacks(pid_t pid, struct reading *reading, struct ps_reporting *reporting)
{
	struct ps_snapshots *snapshots = &reading->snapshots;
	struct ps_process_status process;

	if (!is_alive(pid, &process)) {
		ps_process_explain(pid, 0);
		return EXIT_FAILURE;
	}
	read_process(reading, process.leader, false);
	if (snapshots->count && snapshots->workers)
		read_workers(reading);
	if (snapshots->count && write_outputs(reporting, snapshots) != EXIT_SUCCESS)
		reading->failed = true;
	for (size_t i = 0; i < snapshots->count; i++)
		reading->failed |= tell_of_fault(&snapshots->items[i]);
	free(snapshots->items);
	ps_table_free(&reading->opened, close_stacks);
	return reading->failed ? EXIT_FAILURE : EXIT_SUCCESS;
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
		{"workers", no_argument, NULL, OPTION_WORKERS},
		{"fibers", no_argument, NULL, OPTION_FIBERS},
		{"locks", no_argument, NULL, OPTION_LOCKS},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	struct ps_reporting reporting = {0};
	struct reading reading = {0};
	pid_t pid = 0;

	for (int option; (option = getopt_long(argc, argv, ":p:o:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		reading.snapshots.workers |= option == OPTION_WORKERS;
		reading.extras.fibers |= option == OPTION_FIBERS;
		reading.extras.holders |= option == OPTION_LOCKS;
		if (option >= OPTION_WORKERS)
			continue;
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

	return status ? status : show_stacks(pid, &reading, &reporting);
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
		"      --workers        read its descendants too, and show equal stacks once\n"
		"      --fibers         show Ruby's suspended fibers too\n"
		"      --locks          say who holds each Mutex that a Ruby thread waits for\n"
		"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
		"      --format FORMAT  text or json\n",
};
/* clang-format on */
