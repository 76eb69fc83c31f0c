#include "util/util.h"
#include "cli/cli.h"

#include <errno.h>
#include <string.h>

#include "cli/stack.h"
#include "util/kit.h"

/* A subcommand's ARGV is the tail of main()'s, so ARGV[-1] is there to become the script's name. */
static int run_harness(const struct ps_command *command, int argc, char **argv)
{
	(void)command, (void)argc;
	ps_kit_exec("build/harness", argv - 1);
	return EXIT_FAILURE;
}

static int run_example(const struct ps_command *command, int argc, char **argv)
{
	(void)command, (void)argc;
	ps_kit_exec("examples/launch", argv);
	return EXIT_FAILURE;
}

#define SCRIPT(word, function, text)                                                               \
	&(const struct ps_command)                                                                 \
	{                                                                                          \
		.name = (word), .run = (function), .summary = (text)                               \
	}

static const struct ps_command *const commands[] = {
	SCRIPT("build", run_harness, "build and install a Perl or Ruby with probes"),
	SCRIPT("list", run_harness, "list the builds"),
	SCRIPT("prefix", run_harness, "print where a build is installed"),
	SCRIPT("exec", run_harness, "run a build's interpreter"),
	SCRIPT("remove", run_harness, "delete a build"),
	SCRIPT("doctor", run_harness, "check what building and tracing need"),
	SCRIPT("patches", run_harness, "export the patches, as one stream or a quilt series"),
	SCRIPT("package", run_harness, "make packages or an image of a Perl or Ruby with probes"),
	&ps_probes_command,
	&ps_verify_command,
	&ps_profile_command,
	&ps_latency_command,
	&ps_memory_command,
	&ps_churn_command,
	&ps_calls_command,
	&ps_flow_command,
	&ps_faults_command,
	&ps_cache_command,
	&ps_stack_command,
	&ps_layout_command,
	&ps_report_command,
	SCRIPT("example", run_example, "run a DTrace, SystemTap or bpftrace example"),
};

static void print_commands(FILE *out)
{
	fputs("Usage: probesmith COMMAND [ARGUMENTS]\n"
	      "       probesmith --help | --version\n\n"
	      "Builds Perl and Ruby with probes, and traces them.\n\nBuilding:\n",
	      out);
	for (size_t i = 0; i < PS_COUNT(commands); i++) {
		if (commands[i] == &ps_profile_command)
			fputs("\nAsking about a program:\n", out);
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	}
	fputs("\nSee `probesmith COMMAND --help`, or probesmith(1).\n", out);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_commands(stderr);
		return PS_EXIT_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
		puts(PACKAGE_STRING);
		return EXIT_SUCCESS;
	}
	/* For the files in completion/. */
	if (strcmp(argv[1], "--complete") == 0) {
		ps_kit_exec("completion/candidates", argv + 1);
		return EXIT_FAILURE;
	}
	if (strcmp(argv[1], "help") == 0 && argc == 3) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
	    strcmp(argv[1], "help") == 0) {
		print_commands(stdout);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < PS_COUNT(commands); i++)
		if (strcmp(argv[1], commands[i]->name) == 0)
			return commands[i]->run(commands[i], argc - 1, argv + 1);
	ps_say("there is no command '%s': `probesmith --help` lists them", argv[1]);
	return PS_EXIT_USAGE;
}

int main(int argc, char **argv)
{
	ps_kit_init(argv[0]);

	int status = dispatch(argc, argv);

	if (fflush(stdout) != 0 && status == EXIT_SUCCESS) {
		ps_say("cannot write to standard output: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
