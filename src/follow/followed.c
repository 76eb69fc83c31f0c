#include "follow/followed.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "util/filter.h"

/* Linux 6.15's PIDFD_GET_INFO, which Debian 12's headers predate. */
struct exit_request {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};

#define GET_INFO _IOWR(0xff, 11, struct exit_request)
#define INFO_EXIT 8

#define STAT_FAULTS 10
#define STAT_CHILD_FAULTS 11
#define STAT_STACK 28
#define STAT_EXIT_CODE 52

struct ps_followed *ps_followed_new(pid_t pid, int epoll)
{
	struct ps_followed *process = ps_alloc(1, sizeof(*process));

	process->pid = pid;
	process->since_ns = ps_now_ns();
	process->pidfd = ps_may_call(SYS_pidfd_open) ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
	epoll_ctl(epoll, EPOLL_CTL_ADD, process->pidfd,
		  &(struct epoll_event){.events = EPOLLIN | EPOLLONESHOT, .data.ptr = process});
	return process;
}

void ps_followed_free(struct ps_followed *process)
{
	ps_closep(&process->pidfd);
	free(process);
}

/* A field of /proc/PID/stat, by its number in proc(5); or 0. */
static uint64_t stat_field(pid_t pid, int number)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/stat", (int)pid);
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[2048] = "";
	const char *at = file && fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;

	for (int field = 2; at && field < number; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

/* The first way works until its parent reaps it, and the second from then on. */
int ps_followed_fatal_signal(const struct ps_followed *process)
{
	struct exit_request request = {.mask = INFO_EXIT};
	int status = (int)stat_field(process->pid, STAT_EXIT_CODE);

	if (ioctl(process->pidfd, GET_INFO, &request) == 0 && request.mask & INFO_EXIT)
		status = request.status;
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

uint64_t ps_followed_faults(const struct ps_followed *process)
{
	return stat_field(process->pid, STAT_FAULTS) + stat_field(process->pid, STAT_CHILD_FAULTS);
}

bool ps_followed_has_moved(struct ps_followed *process)
{
	uint64_t before = process->stack, now = stat_field(process->pid, STAT_STACK);

	process->stack = now ? now : before;
	return before && before != process->stack;
}
