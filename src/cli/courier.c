#include "cli/courier.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/spawn.h"

#define PATIENCE_S 60
#define GLANCE_MS 100

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

/* The words of a command, with room for one more. A program's own name may hold spaces. */
static char **split(char *command)
{
	PS_AUTO_FREE char *whole = ps_find_program(command);
	char **words = ps_alloc(strlen(command) + 3, sizeof(*words)), *rest;
	size_t count = 0;

	words[0] = whole ? command : strtok_r(command, " ", &rest);
	while (!whole && words[count])
		words[++count] = strtok_r(NULL, " ", &rest);
	return words;
}

static void exec_words(const void *context)
{
	char *const *words = context;

	for (size_t i = 0; i < PS_COUNT(endings); i++)
		signal(endings[i], SIG_DFL);
	execvp(words[0], words);
	ps_say("--after cannot run %s: %s", words[0], strerror(errno));
}

static bool deliver(char **words, const char *path)
{
	struct ps_child child;

	if (access(path, F_OK) < 0) {
		ps_say("%s was gone before its turn with --after: use a faster command, or keep "
		       "more "
		       "files",
		       path);
		return false;
	}
	if (ps_child_start(&child, exec_words, words) < 0)
		return false;
	ps_child_release(&child);

	int status = ps_child_wait(&child);

	if (status)
		ps_say("--after: %s ended with status %d on %s", words[0], status, path);
	return !status;
}

/* It outlasts the signal that ends the trace, since the last file comes after that. */
static void serve(char **words, int socket)
{
	char path[PATH_MAX + 3], **last = words;
	bool all_went = true;
	ssize_t length;

	setsid();
	prctl(PR_SET_NAME, "courier");
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < PS_COUNT(endings); i++)
		signal(endings[i], SIG_IGN);
	ps_silence(STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	while (*last)
		last++;
	*last = path;
	while ((length = recv(socket, path, sizeof(path) - 1, 0)) > 0) {
		path[length] = '\0';
		all_went &= deliver(words, path);
	}
	send(socket, &all_went, sizeof(all_went), MSG_NOSIGNAL);
	_exit(0);
}

/*
 * A trace of a command waits for all of the tracer's children, so there the courier is an orphan.
 * Any other trace could meet an orphan among its target's descendants.
 */
int ps_courier_start(struct ps_courier *courier, bool launches)
{
	if (!courier->command)
		return 0;

	PS_AUTO_FREE char *copy = ps_strdup(courier->command);
	PS_AUTO_FREE char **words = split(copy);
	PS_AUTO_FREE char *program = words[0] ? ps_find_program(words[0]) : NULL;
	int ends[2];

	if (!program || access(program, X_OK) < 0)
		return ps_fail(
			"--after '%s' names no program that can be run; no shell reads it, so "
			"put anything more than words in a script",
			courier->command);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return ps_fail("cannot make a socket pair: %s", strerror(errno));

	struct ps_child child = {.pid = fork()};

	if (child.pid == 0) {
		close(ends[0]);
		if (launches && fork() != 0)
			_exit(0);
		serve(words, ends[1]);
	}
	close(ends[1]);
	courier->socket = ends[0];
	if (child.pid < 0)
		return ps_fail("cannot start a process: %s", strerror(errno));
	if (launches)
		ps_child_wait(&child);
	return 0;
}

int ps_courier_send(const struct ps_courier *courier, const char *path)
{
	if (!courier->command)
		return 0;

	PS_AUTO_FREE char *argument = ps_format("%s%s", *path == '-' ? "./" : "", path);

	if (send(courier->socket, argument, strlen(argument), MSG_NOSIGNAL | MSG_DONTWAIT) > 0)
		return 0;
	return ps_fail("--after does not get %s: %s", path,
		       errno == EAGAIN ? "too many files wait for that command already"
				       : "the process that runs it has gone");
}

/* The session keeps these blocked. */
static bool is_interrupted(void)
{
	sigset_t pending;

	return sigpending(&pending) == 0 &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

int ps_courier_finish(struct ps_courier *courier)
{
	if (!courier->command)
		return 0;

	PS_AUTO_CLOSE int socket = courier->socket;
	bool all_went = false;

	shutdown(socket, SHUT_WR);
	for (int waited = 0; waited < PATIENCE_S * 1000 && !is_interrupted(); waited += GLANCE_MS)
		if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, GLANCE_MS) > 0)
			return recv(socket, &all_went, sizeof(all_went), 0) > 0 && all_went ? 0
											    : -1;
	return ps_fail("--after is still at work, and is left to finish on its own");
}
