/*
 * Arms uprobes. They are held by descriptors alone, so the kernel disarms them however this
 * process ends.
 */
#pragma once

#ifdef HAVE_BPF
#include <bpf/libbpf.h>
#else
struct bpf_map;
struct bpf_program;
#endif

#include "target/elf/file.h"
#include "source/bpf/links.h"

struct ps_uprobe {
	uint64_t offset;
	uint64_t semaphore_offset;
	uint32_t site; /* the program finds it in its cookie */
};

/* What to arm in one interpreter. */
struct ps_plan {
	const struct bpf_program *program;
	struct ps_uprobe *probes;
	size_t count;
};

/* Why nothing can be traced, with the remedy; or NULL. */
const char *ps_uprobe_obstacle(void);

/* To be called on a uprobe program before its object is loaded. */
void ps_uprobe_prepare(struct bpf_program *program);

/* Says that loading failed, and what may help. */
int ps_bpf_load_failed(int error);

/*
 * Arms the threads of one process, which need not have mapped the file yet; or with PID 0, every
 * process. Returns a negative errno, silently: -ESRCH means that the process is gone.
 */
int ps_uprobe_attach(const struct bpf_program *program, const struct ps_elf *file,
		     const struct ps_uprobe *probes, size_t count, pid_t pid,
		     struct ps_links *links);
