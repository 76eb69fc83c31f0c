#include "util/util.h"
#include "cli/cli.h"

#include <string.h>

#include "util/text.h"

static void print_probe(const struct ps_interpreter *interpreter, const char *name)
{
	const struct ps_probe *probe = ps_probe_find(interpreter->language, name);
	size_t known = probe ? ps_probe_argument_count(probe) : 0;
	size_t count = ps_interpreter_argument_count(interpreter, name);
	PS_AUTO_FREE char *escaped = ps_escape(name);

	printf("%-8s  %-20s %5zu", interpreter->language->name, escaped,
	       ps_interpreter_site_count(interpreter, name));
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ", " : "  ", stdout);
		if (i < known)
			fputs(probe->arguments[i], stdout);
		else
			printf("arg%zu", i);
	}
	putchar('\n');
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct ps_site *)left)->name, ((const struct ps_site *)right)->name);
}

/* Only the names are read from a native DTrace's section. */
static int print_dtrace_probes(const struct ps_interpreter *interpreter)
{
	const struct ps_language *language = interpreter->language;

	printf("%-8s  %s\n", "PROVIDER", "PROBE");
	for (size_t i = 0; i < language->probe_count; i++)
		if (ps_interpreter_dtrace_names(interpreter, language->probes[i].name))
			printf("%-8s  %s\n", language->name, language->probes[i].name);
	fflush(stdout);
	ps_interpreter_explain(interpreter);
	return EXIT_SUCCESS;
}

static int print_probes(struct ps_interpreter *interpreter)
{
	struct ps_site *sites = interpreter->sites.items;
	size_t count = interpreter->sites.count;

	if (interpreter->provider == PS_PROVIDER_DTRACE)
		return print_dtrace_probes(interpreter);
	ps_sort(sites, count, sizeof(*sites), by_name);
	if (count)
		printf("%-8s  %-20s %5s  %s\n", "PROVIDER", "PROBE", "SITES", "ARGUMENTS");
	for (size_t i = 0; i < count; i++)
		if (i == 0 || by_name(&sites[i - 1], &sites[i]) != 0)
			print_probe(interpreter, sites[i].name);
	fflush(stdout);
	ps_interpreter_explain(interpreter);
	return count ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_library(const struct ps_interpreter *interpreter)
{
	const char *path = interpreter->file->path;

	if (interpreter->provider == PS_PROVIDER_NONE) {
		ps_interpreter_explain(interpreter);
		return EXIT_FAILURE;
	}

	/* A path through /proc is one that would lead to another file if it were resolved. */
	PS_AUTO_FREE char *real = ps_starts_with(path, "/proc/") ? NULL : realpath(path, NULL);

	puts(real ? real : path);
	return EXIT_SUCCESS;
}

static int run_probes(const struct ps_command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{"pid", required_argument, NULL, 'p'},
		{"library", no_argument, NULL, 'l'},
		{"help", no_argument, NULL, 'h'},
		{0},
	};
	bool library_only = false;
	pid_t pid = 0;

	for (int option; (option = getopt_long(argc, argv, ":p:h", options, NULL)) != -1;) {
		if (option == 'h')
			return ps_help(command);
		if (option == 'l')
			library_only = true;
		else if (option != 'p')
			return ps_option_error(command, option, argv);
		else if (ps_parse_pid(command, optarg, &pid))
			return PS_EXIT_USAGE;
	}
	if (argc - optind != (pid ? 0 : 1))
		return ps_usage_error(command, "give one build, file or process");

	PS_AUTO_INTERPRETER struct ps_interpreter *interpreter = ps_open_named(pid, argv[optind]);

	if (!interpreter)
		return EXIT_FAILURE;
	return library_only ? print_library(interpreter) : print_probes(interpreter);
}

const struct ps_command ps_probes_command = {
	.name = "probes",
	.summary = "list an interpreter's probes and their arguments",
	.run = run_probes,
	.usage = "[--library] NAME | FILE | -p PID",
	.help = "Lists the probes of a build, an executable, a library or a running process.\n"
		"An executable is followed to its libperl or libruby.\n\n"
		"  -p, --pid PID  read the interpreter that this process runs\n"
		"      --library  print only the path of the file that holds the probes\n",
};
