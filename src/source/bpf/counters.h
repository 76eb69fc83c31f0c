/* Uprobes that only count. Each adds to the counter that its `site` names. */
#pragma once

#include "source/bpf/uprobe.h"
#include "util/spawn.h"

struct ps_counters;

struct ps_counters *ps_counters_new(void);
void ps_counters_free(struct ps_counters *counters);

const struct bpf_program *ps_counters_program(const struct ps_counters *counters);
void ps_counters_pause(struct ps_counters *counters, bool paused);
uint64_t ps_counters_read(const struct ps_counters *counters, uint32_t site);

/* Releases a child with the probes armed in it alone, and waits. Returns its status, or -1. */
int ps_counters_run(struct ps_counters *counters, const struct ps_elf *file,
		    const struct ps_uprobe *probes, size_t count, struct ps_child *child);
