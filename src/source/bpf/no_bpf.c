/* Stands in for the probes in a build without BPF, which still has the other sources. */
#include "source/source.h"

static struct ps_source *open_nothing(const struct ps_source_options *options,
				      const struct ps_source_host *host)
{
	(void)host;
	if (options->chosen)
		ps_say("this probesmith was built without BPF: use `probesmith example`, or "
		       "install libbpf-dev, libdw-dev, clang and bpftool, and configure again");
	return NULL;
}

const struct ps_source_type ps_bpf_source = {.name = "probes", .open = open_nothing};
