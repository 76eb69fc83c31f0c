#include "cli/reporting.h"

#include <string.h>
#include <sys/stat.h>

#include "model/merge.h"
#include "report/gather.h"

#define OPTION_BASE PS_OPTION_OWN

static int refuse_to_overwrite(const struct ps_reporting *reporting, const char *path)
{
	struct stat input, output;

	if (!path ||
	    (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) < 0 ||
	    !S_ISREG(input.st_mode))
		return 0;
	for (size_t i = 0; i < reporting->output_count; i++) {
		const struct ps_output *to = &reporting->outputs[i];

		if (!ps_output_is_standard(to) && stat(to->path, &output) == 0 &&
		    output.st_dev == input.st_dev && output.st_ino == input.st_ino)
			return ps_fail("-o %s would overwrite a recording that is being read: give "
				       "-o another path",
				       to->path);
	}
	return 0;
}

static int load_base(const struct ps_command *command, const char *path,
		     const struct ps_recording *recording, const struct ps_reporting *reporting,
		     struct ps_recording *base)
{
	for (size_t i = 0; i < reporting->output_count; i++)
		if (reporting->outputs[i].format != ps_text_format)
			return ps_usage_error(command,
					      "--base writes text; to compare graphs, give two "
					      "pprof files to `go tool pprof -diff_base`");
	if (ps_recordings_gather((char **)&path, 1, &(struct ps_tags){0}, base) < 0)
		return EXIT_FAILURE;
	if (base->kind == recording->kind && base->global_cache == recording->global_cache)
		return 0;
	ps_say("%s is a recording of %s%s, and the other of %s%s: compare two of a kind", path,
	       ps_kinds[base->kind].name, base->global_cache ? " --global" : "",
	       ps_kinds[recording->kind].name, recording->global_cache ? " --global" : "");
	return EXIT_FAILURE;
}

static int report(const struct ps_command *command, char **paths, size_t count, const char *base_path,
		  struct ps_reporting *reporting)
{
	PS_AUTO_RECORDING struct ps_recording recording = {0};
	PS_AUTO_RECORDING struct ps_recording base = {0};

	for (size_t i = 0; i < count; i++)
		if (refuse_to_overwrite(reporting, paths[i]) < 0)
			return EXIT_FAILURE;
	if (refuse_to_overwrite(reporting, base_path) < 0 ||
	    ps_recordings_gather(paths, count, &reporting->tags, &recording) < 0)
		return EXIT_FAILURE;

	int status = ps_reporting_settle(command, recording.kind, STDOUT_FILENO, reporting);
	struct ps_view view = reporting->view;

	if (!status && base_path) {
		status = load_base(command, base_path, &recording, reporting, &base);
		view.base = &base;
	}
	if (status)
		return status;
	/* A recording is shown as it is, but an older tracer's names cannot be compared. */
	if (base_path) {
		ps_recording_settle(&base);
		ps_recording_settle(&recording);
	}
	if (ps_outputs_write(reporting->outputs, reporting->output_count, &recording, &view) < 0)
		return EXIT_FAILURE;
	ps_reporting_warn(reporting, &recording);
	return EXIT_SUCCESS;
}

static int run_report(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		PS_REPORTING_OPTIONS,
		{"base", required_argument, NULL, OPTION_BASE},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	PS_AUTO_REPORTING struct ps_reporting reporting = {0};
	const char *base = NULL;

	for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option == OPTION_BASE)
			base = optarg;
		else if (ps_reporting_option(command, option, argv, &reporting))
			return PS_EXIT_USAGE;
	}
	if (argc == optind)
		return ps_usage_error(command, "give one recording or more");
	return report(command, argv + optind, (size_t)(argc - optind), base, &reporting);
}

/* clang-format off */
const struct ps_command ps_report_command = {
	.name = "report",
	.summary = "make any report from a recording, or compare two",
	.run = run_report,
	.usage = "[OPTIONS] FILE.json",
	.help = "Makes a report from a recording of calls, faults, cache or profile; - is standard input.\n\n"
		"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
		"      --format FORMAT  " PS_FORMAT_CHOICES "\n"
		"      --base FILE      show what has changed since this recording\n"
		PS_PROFILE_VIEW_HELP
		"      --top N          show N rows of text\n"
		"      --filter TEXT    show the rows whose name or file holds TEXT, in any case\n"
		"      --sort KEY       as for the command that made the recording\n",
};
/* clang-format on */
