/*
 * The state R does not tell a thread that runs from one that waits for a core, and on a busy
 * machine that can be most of the time. But the kernel counts both a thread's arrivals on a core
 * and its departures, and it is on one just when the first count is ahead.
 */
#include "source/sampler/activity.h"

#include <fcntl.h>
#include <string.h>

#include "target/process.h"

#define STATUS_SIZE 16384
#define NOT_OPENED (-2)

static int open_file(pid_t pid, pid_t tid, const char *name)
{
	PS_AUTO_FREE char *path = ps_format("task/%d/%s", (int)tid, name);

	return ps_process_open(pid, path, O_RDONLY);
}

struct ps_activity_reader ps_activity_open(pid_t pid, pid_t tid)
{
	return (struct ps_activity_reader){pid,
					   tid,
					   open_file(pid, tid, "schedstat"),
					   open_file(pid, tid, "status"),
					   NOT_OPENED,
					   .state = PS_ON_CORE};
}

void ps_activity_close(const struct ps_activity_reader *reader)
{
	ps_closep(&reader->schedstat);
	ps_closep(&reader->status);
	ps_closep(&reader->sched);
}

static bool read_text(int fd, char *text, size_t size)
{
	ssize_t length = pread(fd, text, size - 1, 0);

	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

static const char *value_of(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) : "";
}

/* The counts may drift apart, but a thread that sleeps is on no core, and none is on two. */
static bool is_on_core(struct ps_activity_reader *reader, const char *status, bool is_runnable)
{
	const char *counts = value_of(status, "\nvoluntary_ctxt_switches:");
	uint64_t departures = strtoull(counts, NULL, 10) +
			      strtoull(value_of(counts, "nonvoluntary_ctxt_switches:"), NULL, 10);
	int64_t surplus = (int64_t)(reader->arrivals - departures);

	if (surplus > reader->surplus + 1)
		reader->surplus = surplus - 1;
	return is_runnable && (!reader->arrivals || surplus > reader->surplus);
}

bool ps_activity_read(struct ps_activity_reader *reader)
{
	uint64_t arrivals = reader->arrivals;
	char text[STATUS_SIZE], *at = text;

	read_text(reader->schedstat, text, 128);
	reader->run_ns = *text ? strtoull(at, &at, 10) : reader->run_ns;
	strtoull(at, &at, 10);
	reader->arrivals = strtoull(at, NULL, 10);

	bool has_run = reader->state == PS_ON_CORE || !arrivals || arrivals != reader->arrivals;

	if (!has_run && reader->state != PS_QUEUED)
		return false;
	read_text(reader->status, text, sizeof(text));

	char state = *value_of(text, "\nState:\t");

	if (is_on_core(reader, text, state == 'R'))
		reader->state = PS_ON_CORE;
	else if (!state || state == 'Z' || state == 'X')
		reader->state = PS_EXITED;
	else if (state == 'T' || state == 't')
		reader->state = PS_STOPPED;
	else
		reader->state = state == 'R'   ? PS_QUEUED
				: state == 'D' ? PS_IN_DISK_WAIT
					       : PS_ASLEEP;
	return has_run;
}

uint64_t ps_activity_switched_ns(struct ps_activity_reader *reader)
{
	char text[256], *fraction;

	if (reader->sched == NOT_OPENED)
		reader->sched = open_file(reader->pid, reader->tid, "sched");
	read_text(reader->sched, text, sizeof(text));

	uint64_t ms = strtoull(value_of(value_of(text, "\nse.exec_start"), ":"), &fraction, 10);

	return *fraction == '.' ? ms * 1000000 + strtoull(fraction + 1, NULL, 10) : 0;
}
