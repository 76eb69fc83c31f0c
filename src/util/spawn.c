#include "util/util.h"
#include "util/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

extern char **environ;

int ps_child_start(struct ps_child *child, ps_child_fn *run, const void *context)
{
	int gate[2];
	char go;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) < 0)
		return ps_fail("cannot make a socket pair: %s", strerror(errno));
	child->pid = fork();
	if (child->pid == 0) {
		close(gate[1]);
		if (read(gate[0], &go, 1) == 1)
			run(context);
		_exit(127);
	}
	close(gate[0]);
	child->gate = gate[1];
	if (child->pid < 0) {
		close(gate[1]);
		return ps_fail("cannot start a process: %s", strerror(errno));
	}
	return 0;
}

/* A child that died meanwhile shows in its status, so the result of send() adds nothing. */
void ps_child_release(struct ps_child *child)
{
	send(child->gate, "", 1, MSG_NOSIGNAL);
	close(child->gate);
	child->gate = -1;
}

void ps_child_abandon(struct ps_child *child)
{
	kill(child->pid, SIGKILL);
	close(child->gate);
	child->gate = -1;
	ps_child_wait(child);
}

int ps_shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int ps_child_wait(const struct ps_child *child)
{
	int status;

	while (waitpid(child->pid, &status, 0) < 0)
		if (errno != EINTR)
			return 127;
	return ps_shell_status(status);
}

char *ps_capture(ps_child_fn *run, const void *context)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return NULL;

	struct ps_child child = {.pid = fork()};

	if (child.pid == 0) {
		dup2(ends[1], STDOUT_FILENO);
		run(context);
		_exit(127);
	}
	close(ends[1]);

	const size_t limit = 65536;
	char *output = ps_alloc(limit + 1, 1);
	size_t length = 0;
	ssize_t got;

	while ((got = read(ends[0], output + length, limit - length)) > 0)
		length += (size_t)got;
	close(ends[0]);
	if (child.pid > 0 && ps_child_wait(&child) == 0)
		return output;
	free(output);
	return NULL;
}

int ps_open_in_child(int (*open_file)(const void *context), const void *context, int milliseconds)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = {.bytes = {0}};
	struct msghdr message = {.msg_iov = &(struct iovec){(char[1]){0}, 1},
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control)};
	int ends[2], fd = -1;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	struct ps_child child = {.pid = fork(), .gate = ends[0]};

	if (child.pid == 0) {
		fd = open_file(context);
		control.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(fd)),
						  .cmsg_level = SOL_SOCKET,
						  .cmsg_type = SCM_RIGHTS};
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		_exit(sendmsg(ends[1], &message, 0) < 0);
	}
	close(ends[1]);
	if (poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, milliseconds) > 0 &&
	    recvmsg(ends[0], &message, MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&message))
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	if (child.pid > 0)
		ps_child_abandon(&child);
	else
		close(ends[0]);
	return fd;
}

char *ps_find_program(const char *name)
{
	const char *search = getenv("PATH");

	if (strchr(name, '/'))
		return access(name, F_OK) == 0 ? ps_strdup(name) : NULL;

	PS_AUTO_FREE char *directories = ps_strdup(search ? search : "/bin:/usr/bin");
	char *rest = directories;

	for (const char *directory; (directory = strsep(&rest, ":"));) {
		char *path = ps_format("%s/%s", *directory ? directory : ".", name);
		struct stat status;

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
			return path;
		free(path);
	}
	return NULL;
}

static bool is_setting(const char *variable)
{
	static const char *const prefixes[] = {"PERL",	 "RUBY",	"GEM_",
					       "BUNDLE", "LD_PRELOAD=", "LD_AUDIT="};

	for (size_t i = 0; i < PS_COUNT(prefixes); i++)
		if (ps_starts_with(variable, prefixes[i]))
			return true;
	return false;
}

void ps_scrub_environment(void)
{
	char **kept = environ;

	for (char **variable = environ; *variable; variable++)
		if (!is_setting(*variable))
			*kept++ = *variable;
	*kept = NULL;
}

void ps_silence(int fd)
{
	int null = open("/dev/null", O_RDWR);

	if (null >= 0 && null != fd) {
		dup2(null, fd);
		close(null);
	}
}
