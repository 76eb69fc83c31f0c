#include "util/util.h"
#include "source/bpf/counters.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "target/elf/site.h"
#include "counters.skel.h"

#define TIME_LIMIT_MS 120000

struct ps_counters {
	struct counters_bpf *skeleton;
};

struct ps_counters *ps_counters_new(void)
{
	struct counters_bpf *skeleton = counters_bpf__open();
	int error = -errno;

	if (skeleton) {
		ps_uprobe_prepare(skeleton->progs.count_site);
		error = counters_bpf__load(skeleton);
	}
	if (!skeleton || error) {
		ps_bpf_load_failed(error);
		counters_bpf__destroy(skeleton);
		return NULL;
	}

	struct ps_counters *counters = ps_alloc(1, sizeof(*counters));

	counters->skeleton = skeleton;
	return counters;
}

void ps_counters_free(struct ps_counters *counters)
{
	if (counters)
		counters_bpf__destroy(counters->skeleton);
	free(counters);
}

const struct bpf_program *ps_counters_program(const struct ps_counters *counters)
{
	return counters->skeleton->progs.count_site;
}

void ps_counters_pause(struct ps_counters *counters, bool paused)
{
	counters->skeleton->bss->paused = paused;
}

uint64_t ps_counters_read(const struct ps_counters *counters, uint32_t site)
{
	return counters->skeleton->bss->counts[site];
}

int ps_counters_run(struct ps_counters *counters, const struct ps_elf *file,
		    const struct ps_uprobe *probes, size_t count, struct ps_child *child)
{
	PS_CLEANUP(ps_links_release) struct ps_links links = {0};
	PS_AUTO_CLOSE int pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0);
	int error = ps_uprobe_attach(ps_counters_program(counters), file, probes, count, child->pid,
				     &links);

	if (error) {
		ps_child_abandon(child);
		return ps_fail("cannot arm a probe in %s: %s", file->path, strerror(-error));
	}
	ps_child_release(child);
	if (pidfd >= 0 &&
	    poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, TIME_LIMIT_MS) == 0)
		kill(child->pid, SIGKILL);
	return ps_child_wait(child);
}
