/* Turns the kernel's call tree into the model's. */
#pragma once

#include "source/bpf/feed.h"

/* The top frame of each running stack is billed up to NOW_NS. */
void ps_nodes_read(struct ps_feed *feed, const struct bpf_map *nodes, const struct bpf_map *stacks,
		   uint64_t now_ns, struct ps_merger *merger);
