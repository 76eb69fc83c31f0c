#include "source/meter/owner.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "target/process.h"

#define START_TIME_FIELD 20 /* of /proc/PID/stat, after the name */

struct search {
	struct ps_owner **owners;
	size_t count;
	uint64_t own_pid; /* of the process that is looked at */
	int watch;
};

static FILE *open_text(pid_t pid, const char *file)
{
	PS_AUTO_FREE char *path = ps_format("/proc/%d/%s", (int)pid, file);

	return fopen(path, "re");
}

uint64_t ps_proc_number(pid_t pid, const char *file, const char *label)
{
	PS_AUTO_FCLOSE FILE *text = open_text(pid, file);
	char line[512];
	uint64_t number = 0;

	while (text && fgets(line, sizeof(line), text)) {
		if (!ps_starts_with(line, label))
			continue;
		for (char *at = line; (at = strpbrk(at, "0123456789"));)
			number = strtoull(at, &at, 10);
		break;
	}
	return number;
}

static uint64_t birth(pid_t pid)
{
	PS_AUTO_FCLOSE FILE *text = open_text(pid, "stat");
	char line[1024];
	char *at = text && fgets(line, sizeof(line), text) ? strrchr(line, ')') : NULL;

	for (int field = 0; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) / (uint64_t)sysconf(_SC_CLK_TCK) : 0;
}

/* A zombie's size in statm is 0. */
static bool shows_an_end(int watch)
{
	char start[2];
	ssize_t size = pread(watch, start, sizeof(start), 0);

	return size < 0 ? errno == ESRCH : size == 0 || memcmp(start, "0 ", sizeof(start)) == 0;
}

static bool may_be(const struct ps_owner *owner, const struct search *search)
{
	return owner->watch < 0 && (!owner->own_pid || owner->own_pid == search->own_pid);
}

static void bind_to(struct ps_owner *owner, pid_t pid, const struct search *search)
{
	owner->pid = pid;
	owner->watch = fcntl(search->watch, F_DUPFD_CLOEXEC, 0);
}

static int take_mapping(const struct ps_mapping *mapping, void *context)
{
	const struct search *search = context;

	for (size_t i = 0; ps_starts_with(mapping->path, "/memfd:") && i < search->count; i++) {
		struct ps_owner *owner = search->owners[i];

		if (owner->pool == mapping->inode && owner->offset == mapping->offset &&
		    may_be(owner, search))
			bind_to(owner, mapping->pid, search);
	}
	return 0;
}

/*
 * An open maps file stays with the address space, and is empty after an exec. If a process's is
 * closed to us, its own pid and its age must do, and statm tells only of its end. Returns false if
 * nothing could be learnt.
 */
static bool examine(pid_t pid, struct ps_owner **owners, size_t count)
{
	struct search search = {owners, count, ps_proc_number(pid, "status", "NSpid:"), -1};
	bool is_suspect = !search.own_pid;

	for (size_t i = 0; i < count; i++)
		is_suspect |= may_be(owners[i], &search);
	if (!is_suspect)
		return true;
	search.watch = ps_process_open(pid, "maps", O_RDONLY);

	int result = search.watch < 0 ? -errno : ps_process_each_region(pid, take_mapping, &search);
	bool is_closed = result == -EACCES || result == -EPERM;

	ps_closep(&search.watch);
	search.watch = is_closed ? ps_process_open(pid, "statm", O_RDONLY) : -1;
	if (search.watch < 0 || shows_an_end(search.watch))
		count = 0;
	for (size_t i = 0; i < count; i++)
		if (owners[i]->pid == pid || (owners[i]->own_pid && may_be(owners[i], &search) &&
					      birth(pid) >= owners[i]->born_after))
			bind_to(owners[i], pid, &search);
	ps_closep(&search.watch);
	return result >= 0 || is_closed || result == -ENOENT || result == -ESRCH;
}

bool ps_owner_is(struct ps_owner *owner, pid_t pid)
{
	return pid > 0 && examine(pid, &owner, 1) && owner->pid;
}

bool ps_owners_find(struct ps_owner **owners, size_t count, ps_excuse_fn *excuse,
		    const void *context)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t pid_count = ps_list_pids("/proc", &pids);
	bool is_complete = pid_count > 0;

	for (size_t i = 0; i < pid_count; i++)
		if (!excuse(pids[i], context))
			is_complete &= examine(pids[i], owners, count);
	/* /proc can be mounted so as to hide the processes of other users. */
	for (size_t i = 0; i < count; i++) {
		pid_t pid = (pid_t)owners[i]->own_pid;

		if (!owners[i]->pid && pid > 0 && kill(pid, 0) < 0 && errno == EPERM)
			is_complete &= ps_process_status(pid, &(struct ps_process_status){0});
	}
	return is_complete;
}

/* Without a watch, the descriptors may have run out. */
bool ps_owner_has_gone(struct ps_owner *owner)
{
	if (owner->watch >= 0)
		return shows_an_end(owner->watch);
	errno = 0;
	return examine(owner->pid, &owner, 1) && owner->watch < 0 && errno != EMFILE;
}
