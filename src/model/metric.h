/*
 * All that can be measured. A row here is enough for a metric to be merged, written, read back,
 * sorted by, compared and drawn. kind.h explains the members. The BPF programs use the names too.
 */
#pragma once

/* clang-format off */
#define PS_METRIC_TABLE(ROW) \
	ROW(PS_CALLS, "calls", .word = "calls", .weight = "calls", .is_event = true, \
	    .kept = PS_OF(CALLS) | PS_OF(FAULTS), .shown = PS_OF(CALLS) | PS_OF(FAULTS), \
	    .background = PS_OF(FAULTS)) \
	ROW(PS_RETURNS, "returns", .is_event = true, .kept = PS_OF(CALLS) | PS_OF(FAULTS)) \
	ROW(PS_SELF_NS, "self_ns", .total = "total_ns", .word = "self", .weight = "time", \
	    .unit = PS_NANOSECONDS, .kept = PS_OF(CALLS) | PS_OF(FAULTS), .shown = PS_OF(CALLS)) \
	ROW(PS_MINOR_FAULTS, "minor_faults", .word = "minor", .weight = "minor_faults", \
	    .kept = PS_OF(FAULTS), .shown = PS_OF(FAULTS)) \
	ROW(PS_MAJOR_FAULTS, "major_faults", .word = "major", .weight = "major_faults", \
	    .kept = PS_OF(FAULTS), .shown = PS_OF(FAULTS)) \
	ROW(PS_FAULTS, "faults", .total = "total_faults", .word = "self", .weight = "faults", \
	    .parts = PS_BIT(PS_MINOR_FAULTS) | PS_BIT(PS_MAJOR_FAULTS), \
	    .kept = PS_OF(FAULTS), .shown = PS_OF(FAULTS)) \
	ROW(PS_MISSES, "misses", .word = "misses", .weight = "misses", .is_event = true, \
	    .kept = PS_OF(CACHE), .shown = PS_OF(CACHE)) \
	ROW(PS_HITS, "hits", .word = "hits", .weight = "hits", .is_event = true, \
	    .kept = PS_OF(CACHE), .shown = PS_OF(CACHE)) \
	ROW(PS_LOOKUPS, "lookups", .kept = 0) \
	ROW(PS_INVALIDATIONS, "invalidations", .is_event = true) \
	ROW(PS_CPU_NS, "self_cpu_ns", .total = "total_cpu_ns", .word = "self", .weight = "cpu", \
	    .unit = PS_NANOSECONDS, .is_clock = true, .kept = PS_OF(PROFILE), .shown = PS_OF(PROFILE)) \
	ROW(PS_WALL_NS, "self_wall_ns", .total = "total_wall_ns", .word = "self", .weight = "wall", \
	    .unit = PS_NANOSECONDS, .is_clock = true, .kept = PS_OF(PROFILE) | PS_OF(LATENCY), \
	    .shown = PS_OF(PROFILE) | PS_OF(LATENCY)) \
	ROW(PS_SAMPLES, "samples", .word = "samples", .weight = "samples", .is_event = true, \
	    .kept = PS_OF(PROFILE) | PS_OF(LATENCY) | PS_OF(MEMORY), \
	    .shown = PS_OF(PROFILE) | PS_OF(LATENCY)) \
	ROW(PS_CPU_SAMPLES, "cpu_samples", .kept = PS_OF(PROFILE)) \
	ROW(PS_COST_NS, "cost_ns", .total = "total_cost_ns", .word = "self", .weight = "cost", \
	    .unit = PS_NANOSECONDS, .kept = PS_OF(CHURN), .shown = PS_OF(CHURN)) \
	ROW(PS_EVENTS, "count", .word = "count", .weight = "events", .is_event = true, \
	    .kept = PS_OF(CHURN), .shown = PS_OF(CHURN)) \
	ROW(PS_BLOCKS, "blocks", .kept = PS_OF(CHURN)) \
	ROW(PS_LIVE_BYTES, "live_bytes", .word = "live_bytes", .weight = "inuse_space", \
	    .unit = PS_BYTES, .adds = PS_LEVEL, .kept = PS_OF(MEMORY), .shown = PS_OF(MEMORY)) \
	ROW(PS_LIVE, "live", .word = "live", .weight = "inuse_objects", .adds = PS_LEVEL, \
	    .kept = PS_OF(MEMORY), .shown = PS_OF(MEMORY)) \
	ROW(PS_ALLOCATED_BYTES, "allocated_bytes", .word = "allocated_bytes", .weight = "alloc_space", \
	    .unit = PS_BYTES, .kept = PS_OF(MEMORY), .shown = PS_OF(MEMORY)) \
	ROW(PS_ALLOCATED, "allocated", .word = "allocated", .weight = "alloc_objects", \
	    .is_event = true, .kept = PS_OF(MEMORY), .shown = PS_OF(MEMORY)) \
	ROW(PS_YOUNG, "young", .adds = PS_LEVEL, .kept = PS_OF(MEMORY)) \
	ROW(PS_ALLOCATED_VARIANCE, "allocated_variance", .kept = PS_OF(MEMORY)) \
	ROW(PS_LIVE_VARIANCE, "live_variance", .adds = PS_LEVEL, .kept = PS_OF(MEMORY)) \
	ROW(PS_RETAINED, "retained", .adds = PS_LEVEL, .kept = PS_OF(MEMORY)) \
	ROW(PS_RETAINED_BYTES, "retained_bytes", .unit = PS_BYTES, .adds = PS_LEVEL, .kept = PS_OF(MEMORY)) \
	ROW(PS_COLLECTIONS, "collections", .kept = PS_OF(MEMORY)) \
	ROW(PS_GC_NS, "gc_ns", .unit = PS_NANOSECONDS, .kept = PS_OF(MEMORY))
/* clang-format on */

#define PS_METRIC_NAME(metric, ...) metric,

enum ps_metric {
	PS_METRIC_TABLE(PS_METRIC_NAME) PS_METRICS
};

/* The kernel's tables hold this many, from the first. */
#define PS_KERNEL_METRICS (PS_MAJOR_FAULTS + 1)

/* A process, as a member of a set in 64 bits. */
#define PS_PROCESS_BIT(pid) (1ULL << (pid) % 64)
