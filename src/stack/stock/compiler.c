#include "stack/stock/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>

#include "stack/stock/subject.h"
#include "target/confined.h"

#define MAX_OUTPUT (16U << 20)
#define ABSENT "no compiler\n"
#define DONE "\ncompiled\n"

/*
 * The shell searches PATH among the target's files. The outcome is in the output, since a tracer
 * that waits for any child may take the exit status first. A confined compiler can write no file,
 * which an assembler would need.
 */
static const char script[] =
	"exec 2>&1; for cc in cc gcc clang; do [ -n \"$(command -v $cc)\" ] || continue; "
	"$cc -w -S -o - \"$@\" -x c - && printf '" DONE "'; exit; done; printf '" ABSENT "'";

/* Returns NULL if the output does not end in time. */
static char *read_output(int fd)
{
	uint64_t deadline = ps_now_ns() + PS_DERIVE_SECONDS * UINT64_C(1000000000);
	char *output = ps_alloc(MAX_OUTPUT + 1, 1);

	for (size_t length = 0; ps_now_ns() < deadline;) {
		if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 1000) <= 0)
			continue;

		ssize_t got = read(fd, output + length, MAX_OUTPUT - length);

		if (got <= 0)
			return output;
		length += (size_t)got;
	}
	free(output);
	return NULL;
}

static char *run(const struct ps_vantage *vantage, struct ps_program *program)
{
	struct ps_child child;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return ps_strdup(strerror(errno));
	program->output = ends[1];

	PS_AUTO_CLOSE int output = ends[0];
	bool started = ps_confined_start(&child, vantage, program) == 0;

	close(ends[1]);
	if (!started)
		return ps_strdup("");
	ps_child_release(&child);

	char *text = read_output(output);

	if (text) {
		ps_child_wait(&child);
		return text;
	}
	/* It leads a process group, which holds the compiler. */
	kill(-child.pid, SIGKILL);
	ps_child_abandon(&child);
	return ps_format("the compiler took more than %d seconds", PS_DERIVE_SECONDS);
}

static char *first_error(const char *output)
{
	const char *error = strstr(output, "error: ");
	const char *line = error ? error + strlen("error: ") : output;
	size_t length = strcspn(line, "\n");

	if (!length)
		return ps_strdup("the compiler could not be run in confinement");
	return ps_format("%.*s", length < 200 ? (int)length : 200, line);
}

enum ps_compilation ps_compile(const struct ps_vantage *vantage, const char *source,
			       char *const *flags, char **output)
{
	const char *search = getenv("PATH");
	PS_AUTO_FREE char *path = ps_format("PATH=%s", search ? search : "/usr/bin:/bin");
	PS_AUTO_CLOSE int shell = ps_vantage_open(vantage, "/bin/sh");
	PS_AUTO_CLOSE int input = memfd_create("source", MFD_CLOEXEC);
	size_t count = 0;

	while (flags[count])
		count++;

	/* ccache may stand in for the compiler, and wants a home even when it is off. */
	const char *const environment[] = {path, "CCACHE_DISABLE=1", "HOME=/nonexistent", NULL};
	const char *const start[] = {"sh", "-c", script, "sh"};
	PS_AUTO_FREE const char **arguments =
		ps_alloc(PS_COUNT(start) + count + 1, sizeof(*arguments));
	struct ps_program program = {
		.executable = shell,
		.input = input,
		.lent = -1,
		.arguments = arguments,
		.environment = environment,
	};

	memcpy(arguments, start, sizeof(start));
	memcpy(arguments + PS_COUNT(start), flags, count * sizeof(*flags));

	PS_AUTO_FREE char *text = shell < 0 ? ps_strdup(ABSENT)
				  : pwrite(input, source, strlen(source), 0) < 0
					  ? ps_strdup(strerror(errno))
					  : run(vantage, &program);

	if (strstr(text, DONE)) {
		*output = ps_strdup(text);
		return PS_COMPILED;
	}
	*output = first_error(text);
	return strcmp(text, ABSENT) == 0 ? PS_COMPILER_ABSENT : PS_COMPILER_FAILS;
}
