/* Stands in for the probes in a build without BPF, which still has the meter. */
#include "source/bpf/job.h"

#include <errno.h>

const char *ps_uprobe_obstacle(void)
{
	return "this probesmith was built without BPF: use `probesmith example`, or install "
	       "libbpf-dev, libdw-dev, clang and bpftool, and configure again";
}

int ps_uprobe_attach(const struct bpf_program *program, const struct ps_elf *file,
		     const struct ps_uprobe *probes, size_t count, pid_t pid,
		     struct ps_links *links)
{
	(void)program, (void)file, (void)probes, (void)count, (void)pid, (void)links;
	return -ENOSYS;
}

struct ps_job *ps_calls_job(const struct ps_source_options *options)
{
	(void)options;
	return NULL;
}

struct ps_job *ps_cache_job(const struct ps_source_options *options)
{
	return ps_calls_job(options);
}

int ps_feed_fd(const struct ps_feed *feed)
{
	(void)feed;
	return -1;
}

bool ps_feed_drain(struct ps_feed *feed)
{
	return feed != NULL;
}
