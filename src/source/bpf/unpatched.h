/* Counts an unpatched Ruby's cache by uprobes on its own functions. */
#pragma once

#include "source/bpf/cache_counts.h"
#include "source/bpf/job.h"

/* Finds functions that count a known workload correctly, or refuses. */
int ps_unpatched_plan(const struct ps_subject *subject, bool global, struct ps_plan *plan,
		      bool *has_rate);
