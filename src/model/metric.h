/* What is counted on each path of the call tree. The BPF programs use this too. */
#pragma once

enum ps_metric {
	PS_CALLS,
	PS_RETURNS,
	PS_SELF_NS,
	PS_MINOR_FAULTS,
	PS_MAJOR_FAULTS,
	PS_MISSES,
	PS_HITS,
	PS_LOOKUPS,
	PS_INVALIDATIONS,
	PS_METRICS,
};

/* The kernel's tables hold this many, from the first. */
#define PS_KERNEL_METRICS (PS_MAJOR_FAULTS + 1)

/* A process, as a member of a set in 64 bits. */
#define PS_PROCESS_BIT(pid) (1ULL << (pid) % 64)
