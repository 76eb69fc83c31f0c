#include "follow/family.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "follow/kin.h"
#include "follow/sideband.h"
#include "util/watch.h"

#define POLL_NS 200000000
#define POLL_SHARE 20 /* on a machine with many processes, polling takes one part in so many */
#define CHECK_NS 50000000
#define BATCH 64

static struct ps_followed *find(const struct ps_family *family, pid_t pid)
{
	return ps_table_get(&family->processes, (uint64_t)pid);
}

static void note_end(struct ps_family *family, struct ps_followed *process)
{
	process->ended = true;
	*PS_APPEND(family->endings, family->ending_count) = process->pid;
}

static void check_by_status(struct ps_family *family, struct ps_followed *process)
{
	struct ps_process_status status;

	if (process->pidfd < 0 && (!ps_process_status(process->pid, &status) || status.zombie))
		note_end(family, process);
}

struct ps_followed *ps_family_process(struct ps_family *family, pid_t pid)
{
	struct ps_followed *process = find(family, pid);

	if (!process) {
		process = ps_table_put(&family->processes, (uint64_t)pid,
				       ps_followed_new(pid, family->ends));
		check_by_status(family, process);
	}
	return process;
}

/* Polling cannot tell what a program has started, but only whether it has done anything at all. */
static void settle(struct ps_family *family, const struct ps_followed *process)
{
	if (family->started && family->root && !family->sideband && !process->held &&
	    !process->accounted_for)
		family->unwatched += !process->first_faults ||
				     process->first_faults != ps_followed_faults(process);
}

static void forget(struct ps_family *family, struct ps_followed *process)
{
	settle(family, process);
	family->watcher->ended(family->context, process);
	ps_followed_free(ps_table_take(&family->processes, (uint64_t)process->pid));
}

static void tell_of_mapping(struct ps_family *family, const struct ps_mapping *mapping,
			    uint64_t since_ns)
{
	if (!family->file || ps_mapping_is_of(mapping, family->file))
		family->watcher->maps(family->context, ps_family_process(family, mapping->pid),
				      mapping, since_ns);
}

static int found_mapping(const struct ps_mapping *mapping, void *family)
{
	tell_of_mapping(family, mapping, 0);
	return 0;
}

static void execed(struct ps_family *family, struct ps_followed *process)
{
	family->watcher->execed(family->context, process, process->leader_gone);
	process->leader_gone = process->is_known = false;
	process->stack = 0;
	process->just_execed = true;
}

/* A server's maps are long, so they are read again only after an exec. */
static void look_into(struct ps_family *family, struct ps_followed *process)
{
	bool is_new = !process->stack, has_moved = ps_followed_has_moved(process);

	if (has_moved && !family->sideband && !process->held)
		execed(family, process);
	if (is_new || has_moved || !process->is_known)
		ps_process_each_mapping(process->pid, found_mapping, family);
}

static void scan(struct ps_family *family)
{
	uint64_t start = ps_now_ns();
	bool adopts = family->is_command && !family->sideband;
	PS_AUTO_FREE pid_t *found = NULL;
	size_t count = family->file ? ps_list_running(family->file, &found)
				    : ps_find_kin(&family->processes,
						  adopts ? &family->strangers : NULL, &found);

	for (size_t i = 0; i < count; i++)
		ps_family_process(family, found[i]);
	for (size_t i = 0; i < family->processes.count; i++)
		look_into(family, family->processes.rows[i].value);

	uint64_t rest = (ps_now_ns() - start) * POLL_SHARE;

	family->next_poll_ns = ps_now_ns() + (rest > POLL_NS ? rest : POLL_NS);
}

static void forked(struct ps_family *family, pid_t pid, pid_t parent_pid, uint64_t time_ns)
{
	struct ps_followed *parent = find(family, parent_pid), *child = find(family, pid);

	/* The number has been used again. */
	if (child && child->since_ns < time_ns)
		forget(family, child);
	if (!parent || pid == getpid())
		return;
	child = ps_family_process(family, pid);
	child->held = parent->held;
	family->watcher->forked(family->context, child, parent, child->held ? PS_HELD : time_ns);
}

/* An ordinary user's sideband says that a process has ended when it only gains privileges. */
static bool has_gained_privileges(pid_t pid)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/exe", (int)pid);
	char byte;

	return readlink(path, &byte, 1) < 0 && errno == EACCES;
}

static void take_news(const struct ps_news *news, void *context)
{
	struct ps_family *family = context;
	struct ps_followed *process = find(family, news->pid);

	if (news->type == PS_NEWS_LOST) {
		family->overflows += family->started && family->root;
		scan(family);
	} else if (news->type == PS_NEWS_FORK) {
		forked(family, news->pid, news->parent, news->time_ns);
	} else if (!process) {
		if (family->file && news->type == PS_NEWS_MAP)
			tell_of_mapping(family, news->mapping, news->time_ns);
	} else if (news->type == PS_NEWS_EXEC) {
		execed(family, process);
	} else if (news->type == PS_NEWS_LEADER_EXIT) {
		process->leader_gone = true;
		family->unwatched += !family->sees_all && has_gained_privileges(news->pid);
	} else if (process->just_execed) {
		/* The executable itself, which is mapped before the exec is over. */
		process->just_execed = false;
		tell_of_mapping(family, news->mapping, process->held ? PS_HELD : news->time_ns);
	} else if (ps_is_interpreter_library(news->mapping->path)) {
		tell_of_mapping(family, news->mapping, news->time_ns);
	}
}

static void read_news(struct ps_family *family)
{
	if (family->sideband)
		ps_sideband_read(family->sideband, take_news, family);
}

int ps_family_open(struct ps_family *family, int epoll, bool hold)
{
	family->running = family->is_command;
	family->ends = epoll_create1(EPOLL_CLOEXEC);
	family->sideband = ps_sideband_open(PS_EVERY_PROCESS, epoll);
	family->sees_all = family->sideband;
	if (!family->sideband && family->is_command)
		family->sideband = ps_sideband_open(family->root, epoll);
	if (!family->sideband && family->is_command) {
		/* Polling finds a process by its parent, so orphans must come to this one. */
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		ps_find_strangers(family->root, &family->strangers);
	}
	family->holder = hold ? ps_holder_open(family->root) : NULL;
	if (family->root)
		ps_family_process(family, family->root)->held = family->holder;
	return ps_watch(epoll, family->ends);
}

void ps_family_survey(struct ps_family *family)
{
	if (family->root)
		ps_process_each_mapping(family->root, found_mapping, family);
	scan(family);
	read_news(family);
}

void ps_family_start(struct ps_family *family)
{
	for (size_t i = 0; !family->sideband && i < family->processes.count; i++) {
		struct ps_followed *process = family->processes.rows[i].value;

		process->first_faults = ps_followed_faults(process);
	}
	family->started = true;
}

static void free_process(void *process)
{
	ps_followed_free(process);
}

void ps_family_stop(struct ps_family *family)
{
	for (size_t i = 0; i < family->processes.count; i++)
		settle(family, family->processes.rows[i].value);
	ps_holder_close(family->holder);
	ps_table_free(&family->processes, free_process);
	ps_index_free(&family->strangers);
	free(family->endings);
	ps_sideband_close(family->sideband);
	ps_closep(&family->ends);
	family->endings = NULL;
	family->holder = NULL;
	family->sideband = NULL;
	family->ends = -1;
}

/* A child and its parent both wait after a fork, and either may be heard of first. */
static void meet_held_child(struct ps_family *family, pid_t pid)
{
	struct ps_process_status status;

	if (!family->sideband && !find(family, pid) && ps_process_status(pid, &status) &&
	    status.leader == pid)
		forked(family, pid, status.parent, ps_now_ns());
}

static void serve(struct ps_family *family, const struct ps_halt *halt)
{
	bool after_exec = halt->reason == PS_HALT_EXEC;
	enum ps_resume how = PS_RESUME;

	if (halt->reason == PS_HALT_NEW || halt->reason == PS_HALT_PARENT)
		meet_held_child(family, halt->reason == PS_HALT_NEW ? halt->tid : halt->child);

	struct ps_followed *process = find(family, halt->tid);

	if (process && after_exec && !family->sideband)
		execed(family, process);
	if (process && (after_exec || process->stepping)) {
		how = family->watcher->waits(family->context, process, after_exec);
		process->stepping = how == PS_RESUME_STEPPING;
		process->held = how != PS_RELEASE;
	}
	ps_holder_resume(family->holder, halt, how);
}

/* /proc still tells of a child until it is reaped. */
static pid_t next_child(struct ps_family *family, int *status)
{
	siginfo_t news = {0};

	waitid(P_ALL, 0, &news, WEXITED | WSTOPPED | WCONTINUED | WNOHANG | WNOWAIT | __WALL);
	if (!news.si_pid)
		return 0;
	read_news(family);
	if (find(family, news.si_pid) && (news.si_code == CLD_EXITED ||
					  news.si_code == CLD_KILLED || news.si_code == CLD_DUMPED))
		forget(family, find(family, news.si_pid));
	return waitpid(news.si_pid, status, WNOHANG | WUNTRACED | WCONTINUED | __WALL);
}

void ps_family_reap(struct ps_family *family)
{
	for (int turn = 0; family->is_command && turn < BATCH; turn++) {
		int status;
		pid_t pid = next_child(family, &status);

		if (pid <= 0)
			return;

		bool stopped = WIFSTOPPED(status);
		struct ps_halt halt;

		if (stopped && ps_holder_explain(family->holder, pid, status, &halt)) {
			serve(family, &halt);
			stopped = halt.reason == PS_HALT_JOB_CONTROL;
		}
		if (pid == family->root && family->running) {
			family->stopped = stopped;
			family->running = !WIFEXITED(status) && !WIFSIGNALED(status);
			family->status = family->running ? 0 : status;
		}
	}
	/* Come back for the rest, after the other work has had its turn. */
	if (family->is_command)
		raise(SIGCHLD);
}

/* A process's last deeds are read before it is forgotten. */
static void sweep(struct ps_family *family)
{
	struct epoll_event events[BATCH];

	for (int count = epoll_wait(family->ends, events, BATCH, 0); count > 0;)
		note_end(family, events[--count].data.ptr);
	if (ps_now_ns() > family->next_check_ns) {
		for (size_t i = 0; i < family->processes.count; i++)
			check_by_status(family, family->processes.rows[i].value);
		family->next_check_ns = ps_now_ns() + CHECK_NS;
	}

	PS_AUTO_FREE pid_t *endings = family->endings;
	size_t count = family->ending_count;

	family->endings = NULL;
	family->ending_count = 0;
	read_news(family);
	for (size_t i = 0; i < count; i++) {
		struct ps_followed *process = find(family, endings[i]);

		if (process && process->ended)
			forget(family, process);
	}
}

/* An orphan is one of these before a poll has found it. The helper is not. */
static bool has_children(void)
{
	return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool ps_family_update(struct ps_family *family)
{
	ps_family_reap(family);
	sweep(family);
	if (family->sideband)
		return family->processes.count || family->running;
	if ((family->root && !family->processes.count) || ps_now_ns() > family->next_poll_ns)
		scan(family);
	return family->processes.count || family->running ||
	       (family->is_command && family->strangers.count <= !!family->helper &&
		has_children());
}
