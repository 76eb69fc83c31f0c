/* What is counted on each path of the call tree. The BPF programs use this too. */
#pragma once

enum ps_metric {
	PS_CALLS,
	PS_RETURNS,
	PS_SELF_NS,
	PS_MINOR_FAULTS,
	PS_MAJOR_FAULTS,
	PS_METRICS,
};
