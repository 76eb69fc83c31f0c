#include "cli/reporting.h"

#include <string.h>
#include <sys/stat.h>

#include "model/latency.h"
#include "model/names.h"
#include "model/sum.h"
#include "report/comparison.h"
#include "report/gather.h"
#include "util/text.h"

#define EXIT_REGRESSION 3
#define FAILURES_NAMED 50

enum {
	OPTION_BASE = PS_OPTION_OWN,
	OPTION_FAIL_OVER,
	OPTION_PER,
};

struct files {
	char **paths;
	size_t count;
};

static int refuse_to_overwrite(const struct ps_reporting *reporting, const char *path)
{
	struct stat input, output;

	if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) < 0 ||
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

static int gather(struct files files, const struct ps_reporting *reporting,
		  const struct ps_tags *wanted, struct ps_recording *recording)
{
	for (size_t i = 0; i < files.count; i++)
		if (refuse_to_overwrite(reporting, files.paths[i]) < 0)
			return -1;
	return ps_recordings_gather(files.paths, files.count, wanted, recording);
}

static int count_per(const struct ps_recording *recording, const char *path, const char *name,
		     uint64_t *calls)
{
	*calls = ps_calls_of(recording, name);
	if (*calls)
		return 0;
	if (!(PS_BIT(recording->kind) &
	      (PS_OF(CALLS) | PS_OF(FAULTS) | PS_OF(CACHE) | PS_OF(LATENCY))))
		return ps_fail(
			"--per needs a count of calls, which %s has not: record the same work "
			"twice, or use calls",
			ps_kinds[recording->kind].name);
	return ps_fail("%s has counted no call of %s: give --per a name as `probesmith report` "
		       "shows it",
		       path, name);
}

static bool has_match(const struct ps_recording *recording, const struct ps_view *view)
{
	const struct ps_latency *latency = recording->latency;

	for (size_t i = 0; i < recording->function_count; i++) {
		PS_AUTO_FREE char *title = ps_function_title(&recording->functions[i]);

		if (ps_view_matches(view, title, recording->functions[i].file))
			return true;
	}
	for (size_t i = 0; latency && i < latency->span_count; i++)
		if (ps_view_matches(view, latency->spans[i].function.label,
				    latency->spans[i].function.file))
			return true;
	return false;
}

/* A recording is shown as it is, but an older tracer's names cannot be compared. */
static int prepare_comparison(struct ps_recording *recording, const char *path,
			      struct ps_recording *base, const char *base_path,
			      struct ps_view *view)
{
	PS_AUTO_FREE char *old = ps_kind_title(base);
	PS_AUTO_FREE char *new = ps_kind_title(recording);

	/* Whether a JIT stayed on is said beside the figures. */
	if (base->kind != recording->kind || base->global_cache != recording->global_cache)
		return ps_fail(
			"%s is a recording of %s, and the other of %s: compare two of a kind",
			base_path, old, new);
	if (view->is_gated && ps_order_needs_time(view->order) &&
	    (base->untimed || recording->untimed))
		return ps_fail("%s has no times for --fail-over to go by: leave out --sort",
			       base->untimed ? base_path : path);
	ps_recording_settle(base);
	ps_recording_settle(recording);
	if (view->is_gated && view->filter && !has_match(base, view) && !has_match(recording, view))
		return ps_fail(
			"no row matches --filter %s, so --fail-over would pass anything: check "
			"its spelling",
			view->filter);
	if (view->per && (count_per(base, base_path, view->per, &view->calls_per[PS_BEFORE]) < 0 ||
			  count_per(recording, path, view->per, &view->calls_per[PS_AFTER]) < 0))
		return -1;
	return 0;
}

static int judge(const struct ps_recording *recording, const struct ps_view *view)
{
	PS_AUTO_REMARKS struct ps_remarks failures = ps_gate(recording, view);

	for (size_t i = 0; i < failures.count && i < FAILURES_NAMED; i++)
		ps_say("over %g%%: %s", view->fail_over, failures.lines[i]);
	if (failures.count > FAILURES_NAMED)
		ps_say("and %zu more, which -o FILE.json lists", failures.count - FAILURES_NAMED);
	return failures.count ? EXIT_REGRESSION : EXIT_SUCCESS;
}

static int report(const struct ps_command *command, struct files files, struct files bases,
		  struct ps_reporting *reporting)
{
	PS_AUTO_RECORDING struct ps_recording recording = {0};
	PS_AUTO_RECORDING struct ps_recording base = {0};

	if (gather(files, reporting, &reporting->tags, &recording) < 0 ||
	    (bases.count && gather(bases, reporting, &(struct ps_tags){0}, &base) < 0))
		return EXIT_FAILURE;

	struct ps_reporting settled = *reporting;
	struct ps_view *view = &settled.view;

	view->base = bases.count ? &base : NULL;

	int status = ps_reporting_settle(command, recording.kind, STDOUT_FILENO, &settled);

	if (status)
		return status;
	if ((bases.count &&
	     prepare_comparison(&recording, files.paths[0], &base, bases.paths[0], view) < 0) ||
	    ps_outputs_write(settled.outputs, settled.output_count, &recording, view) < 0)
		return EXIT_FAILURE;
	ps_reporting_warn(&settled, &recording);
	return view->is_gated ? judge(&recording, view) : EXIT_SUCCESS;
}

static int parse_percent(const struct ps_command *command, struct ps_view *view)
{
	char *end;

	view->is_gated = true;
	view->fail_over = strtod(optarg, &end);
	if (end == optarg || end[*end == '%'] || !(view->fail_over >= 0 && view->fail_over <= 1e9))
		return ps_usage_error(
			command, "--fail-over takes a percentage, such as 10, not '%s'", optarg);
	return 0;
}

static int run_report(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		PS_REPORTING_OPTIONS,
		{"base", required_argument, NULL, OPTION_BASE},
		{"fail-over", required_argument, NULL, OPTION_FAIL_OVER},
		{"per", required_argument, NULL, OPTION_PER},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	PS_AUTO_REPORTING struct ps_reporting reporting = {0};
	PS_AUTO_FREE char **bases = NULL;
	size_t base_count = 0;

	for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option == OPTION_BASE)
			*PS_APPEND(bases, base_count) = optarg;
		else if (option == OPTION_PER)
			reporting.view.per = optarg;
		else if (option == OPTION_FAIL_OVER
				 ? parse_percent(command, &reporting.view)
				 : ps_reporting_option(command, option, argv, &reporting))
			return PS_EXIT_USAGE;
	}
	if (argc == optind)
		return ps_usage_error(command, "give one recording or more");
	if (!base_count && (reporting.view.per || reporting.view.is_gated))
		return ps_usage_error(command, "%s is for a comparison: add --base FILE",
				      reporting.view.per ? "--per" : "--fail-over");

	PS_AUTO_FREE char *per = reporting.view.per ? ps_escape(reporting.view.per) : NULL;

	reporting.view.per = per;
	return report(command, (struct files){argv + optind, (size_t)(argc - optind)},
		      (struct files){bases, base_count}, &reporting);
}

/* clang-format off */
const struct ps_command ps_report_command = {
	.name = "report",
	.summary = "make any report from recordings, or compare them",
	.run = run_report,
	.usage = "[OPTIONS] FILE.json...",
	.help = "Makes a report from a recording, or from the sum of several of one kind. They may be\n"
		"gzipped, and - is standard input.\n\n"
		"  -o, --output FILE    write there, in the format that its name tells; may be repeated\n"
		"      --format FORMAT  " PS_ALL_FORMAT_CHOICES "\n"
		"      --base FILE      show what has changed since this recording; may be repeated\n"
		"      --per NAME       compare the figures for each call of this function\n"
		"      --fail-over PCT  exit with 3 if a row has grown by more than this percentage\n"
		"      --label KEY=VAL  take only the recordings that have this label\n"
		PS_PROFILE_VIEW_HELP
		"      --top N          show N rows of text\n"
		"      --filter TEXT    show the rows whose name or file holds TEXT, in any case\n"
		"      --sort KEY       as for the command that made the recording\n",
};
/* clang-format on */
