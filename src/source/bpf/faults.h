/* The kernel's page-fault events, each of which runs a BPF program. */
#pragma once

#include "source/bpf/uprobe.h"

struct ps_faults {
	struct ps_links links;
	struct ps_links events; /* those whose runs the program counts */
};

/* Opens the events of every CPU, and those of the processes, which their descendants inherit. */
int ps_faults_open(struct ps_faults *faults, const struct bpf_program *program, const pid_t *pids,
		   size_t count);

/* Returns how many faults the kernel itself counted. */
uint64_t ps_faults_stop(struct ps_faults *faults);
void ps_faults_close(struct ps_faults *faults);
