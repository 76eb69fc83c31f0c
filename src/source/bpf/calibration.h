/* Checks uprobes on an unpatched Ruby against a workload whose counts are known. */
#pragma once

#include "source/bpf/job.h"

/* Sets *FAULT to what was counted wrongly, if anything was. Fails if the workload cannot run. */
int ps_calibrate(const struct ps_subject *subject, const struct ps_plan *plan, bool global,
		 bool has_rate, char **fault);
