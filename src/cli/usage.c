#include "util/util.h"
#include "cli/cli.h"

#include <stdarg.h>

#include "target/process.h"
#include "util/kit.h"

int ps_help(const struct ps_command *command)
{
	printf("Usage: probesmith %s %s\n\n%s", command->name, command->usage, command->help);
	return EXIT_SUCCESS;
}

int ps_usage_error(const struct ps_command *command, const char *format, ...)
{
	char message[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	ps_say("%s", message);
	fprintf(stderr, "Usage: probesmith %s %s\nSee `probesmith %s --help`.\n", command->name,
		command->usage, command->name);
	return PS_EXIT_USAGE;
}

int ps_option_error(const struct ps_command *command, int option, char **argv)
{
	if (option == ':')
		return ps_usage_error(command, "%s needs a value", argv[optind - 1]);
	if (optopt > ' ' && optopt < 127 && !ps_starts_with(argv[optind - 1], "--"))
		return ps_usage_error(command, "%s has no option -%c", command->name, optopt);
	return ps_usage_error(command, "%s has no option %s", command->name, argv[optind - 1]);
}

int ps_parse_pid(const struct ps_command *command, const char *text, pid_t *pid)
{
	uint64_t number;

	if (!ps_parse_number(text, 1, INT32_MAX, &number))
		return ps_usage_error(command, "-p takes one process id, not '%s'", text);
	*pid = (pid_t)number;
	return 0;
}

struct ps_interpreter *ps_open_named(pid_t pid, const char *name)
{
	if (pid)
		return ps_process_interpreter(pid);

	PS_AUTO_FREE char *path = ps_kit_resolve(name);

	return path ? ps_interpreter_open(path) : NULL;
}
