/*
 * Lets tests use src/target on any process.
 *
 *   driver read PID,... PATH...    the first line of each file that all of them can open, or "-"
 *   driver run PID PROGRAM ARG...  runs a program in confinement
 *   driver advise PID              why that process may not be ptraced
 *
 * `read` takes its vantages, prints "noted", and goes on when its standard input ends.
 */
#include "util/util.h"

#include <fcntl.h>
#include <string.h>

#include "target/advice.h"
#include "target/confined.h"
#include "target/vantages.h"

static pid_t pid_of(const char *text)
{
	return (pid_t)strtol(text, NULL, 10);
}

static int read_files(char *pids, char **paths)
{
	PS_CLEANUP(ps_vantages_free) struct ps_vantages set = {0};
	char line[256];

	for (const char *pid; (pid = strsep(&pids, ","));)
		ps_vantages_note(&set, pid_of(pid));
	fputs("noted\n", stderr);
	while (getchar() != EOF)
		continue;
	for (; *paths; paths++) {
		int fd = ps_vantages_open(&set, *paths);
		PS_AUTO_FCLOSE FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

		fputs(!file ? "-\n" : fgets(line, sizeof(line), file) ? line : "\n", stdout);
	}
	return EXIT_SUCCESS;
}

#ifdef HAVE_BPF
static int run(pid_t pid, char **arguments)
{
	PS_AUTO_VANTAGE struct ps_vantage *vantage = ps_vantage_of(pid);
	PS_AUTO_CLOSE int executable = open(arguments[0], O_RDONLY | O_CLOEXEC);
	const char *const environment[] = {"PATH=/usr/bin:/bin", NULL};
	const struct ps_program program = {
		executable, STDIN_FILENO, STDOUT_FILENO, -1, (const char *const *)arguments,
		environment};
	struct ps_child child;

	if (!vantage || ps_confined_start(&child, vantage, &program) < 0)
		return EXIT_FAILURE;
	ps_child_release(&child);
	return ps_child_wait(&child);
}
#endif

int main(int argc, char **argv)
{
	if (argc > 3 && strcmp(argv[1], "read") == 0)
		return read_files(argv[2], argv + 3);
#ifdef HAVE_BPF
	if (argc > 3 && strcmp(argv[1], "run") == 0)
		return run(pid_of(argv[2]), argv + 3);
#endif
	if (argc != 3 || strcmp(argv[1], "advise") != 0)
		return 2;

	PS_AUTO_FREE char *advice = ps_ptrace_advice(pid_of(argv[2]));

	puts(advice);
	return EXIT_SUCCESS;
}
