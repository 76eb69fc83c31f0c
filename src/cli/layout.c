#include "cli/cli.h"

#include <sys/stat.h>

#include "report/output.h"
#include "stack/stock/stock.h"

static int write_layout(const struct ps_interpreter *interpreter, pid_t pid,
			struct ps_output *output)
{
	if (ps_output_open(output) < 0)
		return -1;
	if (ps_stock_export(interpreter, pid, output->stream) < 0) {
		ps_output_discard(output);
		return -1;
	}
	return ps_output_commit(output);
}

static int run_layout(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{"pid", required_argument, NULL, 'p'},
		{"output", required_argument, NULL, 'o'},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	struct ps_output output = {.fd = STDOUT_FILENO};
	pid_t pid = 0;

	for (int option; (option = getopt_long(argc, argv, ":p:o:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option == 'o' && output.path)
			return ps_usage_error(command, "give -o once");
		if (option == 'o')
			output.path = optarg;
		else if (option != 'p')
			return ps_option_error(command, option, argv);
		else if (ps_parse_pid(command, optarg, &pid))
			return PS_EXIT_USAGE;
	}
	if (argc - optind != (pid ? 0 : 1))
		return ps_usage_error(command, "give one build, file or process");

	/* A layout that others may write would be refused. */
	umask(umask(0) | S_IWGRP | S_IWOTH);
	if (ps_output_check(&output) < 0)
		return EXIT_FAILURE;

	PS_AUTO_INTERPRETER struct ps_interpreter *interpreter = ps_open_named(pid, argv[optind]);

	return interpreter && write_layout(interpreter, pid, &output) == 0 ? EXIT_SUCCESS
									   : EXIT_FAILURE;
}

const struct ps_command ps_layout_command = {
	.name = "layout",
	.summary = "describe a stock interpreter, to read its stacks on another machine",
	.run = run_layout,
	.usage = "[-o FILE] NAME | FILE | -p PID",
	/* clang-format off */
	.help = "Writes where a Perl or Ruby without probes keeps its stacks. That is derived from\n"
		"Perl's headers, with a C compiler, or from Ruby's debug information. On a machine\n"
		"that lacks those, name the result in PROBESMITH_LAYOUTS for `stack` and `profile`.\n\n"
		"  -p, --pid PID      describe the interpreter that this process runs\n"
		"  -o, --output FILE  write there; in a folder of layouts, its name ends in .layout\n",
	/* clang-format on */
};
