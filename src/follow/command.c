#include "util/util.h"

#include "follow/command.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define MAX_SCRIPT_NESTING 4
#define NOT_FOUND 127
#define NOT_EXECUTABLE 126

/* The program on a script's #! line, or the one that it has env look for. */
static char *script_runner(const char *path)
{
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[256], *rest;

	if (!file || !fgets(line, sizeof(line), file) || !ps_starts_with(line, "#!"))
		return NULL;

	const char *runner = strtok_r(line + 2, " \t\n", &rest);
	const char *word = runner ? strtok_r(NULL, " \t\n", &rest) : NULL;

	if (word && strcmp(ps_basename(runner), "env") == 0)
		runner = word;
	return runner ? ps_find_program(runner) : NULL;
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *ps_command_executable(const char *word)
{
	char *path = ps_find_program(word);

	for (int level = 0; path && is_program(path); level++) {
		char *runner = level < MAX_SCRIPT_NESTING ? script_runner(path) : NULL;

		if (!runner)
			return path;
		free(path);
		path = runner;
	}
	free(path);
	return NULL;
}

int ps_command_check(char *const *argv)
{
	PS_AUTO_FREE char *path = ps_find_program(argv[0]);

	if (!path) {
		ps_say("there is no command '%s': check its spelling and PATH, which sudo changes",
		       argv[0]);
		return NOT_FOUND;
	}
	PS_AUTO_FREE char *executable = ps_command_executable(argv[0]);

	if (executable)
		return 0;
	ps_say("cannot run %s: it must be an executable file, and so must the program on its #! "
	       "line",
	       path);
	return NOT_EXECUTABLE;
}

bool ps_command_is_launcher(const char *executable)
{
	return fnmatch("*sh", ps_basename(executable), 0) != 0;
}

bool ps_command_is_privileged(const char *executable)
{
	struct stat status;

	return geteuid() != 0 && stat(executable, &status) == 0 &&
	       (status.st_mode & (S_ISUID | S_ISGID) ||
		getxattr(executable, "security.capability", NULL, 0) > 0);
}

struct launch {
	char *const *argv;
	char *variable;
};

static void exec_command(const void *context)
{
	const struct launch *launch = context;

	if (launch->variable)
		putenv(launch->variable);
	execvp(launch->argv[0], launch->argv);
	ps_say("cannot run %s: %s", launch->argv[0], strerror(errno));
	_exit(errno == ENOENT ? NOT_FOUND : NOT_EXECUTABLE);
}

int ps_command_start(struct ps_child *child, char *const *argv, char *variable)
{
	return ps_child_start(child, exec_command, &(struct launch){argv, variable});
}
