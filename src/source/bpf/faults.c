#include "util/util.h"
#include "source/bpf/faults.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "source/bpf/programs/shared.h"
#include "target/process.h"

struct opening {
	struct ps_faults *faults;
	int program;
	bool following;
};

/* A thread that has gone, or a CPU that is offline, has no faults to count. */
static int open_event(const struct opening *opening, pid_t thread, int cpu, bool major)
{
	struct ps_faults *faults = opening->faults;
	bool followed = thread > 0;
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = major ? PERF_COUNT_SW_PAGE_FAULTS_MAJ : PERF_COUNT_SW_PAGE_FAULTS_MIN,
		.sample_period = 1,
		.disabled = true,
		.inherit = followed,
	};
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .perf_event.bpf_cookie =
			    (major ? PS_FAULT_MAJOR : 0) | (followed ? PS_FAULT_FOLLOWED : 0));
	int event = (int)syscall(SYS_perf_event_open, &attributes, thread, cpu, -1,
				 PERF_FLAG_FD_CLOEXEC);

	if (event < 0)
		return errno == ESRCH || errno == ENODEV ? 0 : -errno;

	struct ps_links *kept = followed == opening->following ? &faults->events : &faults->links;
	int link = bpf_link_create(opening->program, event, BPF_PERF_EVENT, &options);

	*PS_APPEND(kept->fds, kept->count) = event;
	if (link < 0)
		return link;
	*PS_APPEND(faults->links.fds, faults->links.count) = link;
	return ioctl(event, PERF_EVENT_IOC_ENABLE, 0) < 0 ? -errno : 0;
}

static int open_pair(const struct opening *opening, pid_t thread, int cpu)
{
	int error = open_event(opening, thread, cpu, false);

	return error ? error : open_event(opening, thread, cpu, true);
}

/* All threads are listed first, so that none both inherits an event and gets one of its own. */
static size_t list_threads(const pid_t *pids, size_t count, pid_t **all)
{
	size_t total = 0;

	for (size_t i = 0; i < count; i++) {
		PS_AUTO_FREE char *directory = ps_format("/proc/%d/task", (int)pids[i]);
		PS_AUTO_FREE pid_t *threads = NULL;

		for (size_t left = ps_list_pids(directory, &threads); left--;)
			*PS_APPEND(*all, total) = threads[left];
	}
	return total;
}

int ps_faults_open(struct ps_faults *faults, const struct bpf_program *program, const pid_t *pids,
		   size_t count)
{
	const struct opening opening = {faults, bpf_program__fd(program), count > 0};
	PS_AUTO_FREE pid_t *threads = NULL;
	int error = 0;

	for (int cpu = 0; !error && cpu < libbpf_num_possible_cpus(); cpu++)
		error = open_pair(&opening, -1, cpu);
	for (size_t left = list_threads(pids, count, &threads); !error && left--;)
		error = open_pair(&opening, threads[left], -1);
	if (error)
		return ps_fail(
			"cannot open the page-fault events: %s; they need CONFIG_PERF_EVENTS, "
			"and four descriptors for each thread (ulimit -n)",
			strerror(-error));
	return 0;
}

uint64_t ps_faults_stop(struct ps_faults *faults)
{
	uint64_t total = 0, count;

	for (size_t i = 0; i < faults->events.count; i++)
		ioctl(faults->events.fds[i], PERF_EVENT_IOC_DISABLE, 0);
	for (size_t i = 0; i < faults->events.count; i++)
		if (read(faults->events.fds[i], &count, sizeof(count)) == sizeof(count))
			total += count;
	return total;
}

void ps_faults_close(struct ps_faults *faults)
{
	ps_links_release(&faults->events);
	ps_links_release(&faults->links);
}
