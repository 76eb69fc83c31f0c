/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call tree: a node for each function under each chain of callers. */
#pragma once

#include "source/bpf/programs/event.bpf.h"

const volatile uint32_t path_limit;
uint64_t node_count;

TABLE(nodes, uint64_t, struct ps_node, 1); /* sized before loading */

static __always_inline struct ps_node *find_node(uint64_t id)
{
	return id == PS_NODE_ROOT ? NULL : bpf_map_lookup_elem(&nodes, &id);
}

static __always_inline void count(uint64_t id, enum ps_metric metric, uint64_t amount)
{
	struct ps_node *node = find_node(id);

	if (node)
		__sync_fetch_and_add(&node->counts[metric], amount);
}

static __always_inline struct ps_node *add_node(uint64_t id, uint64_t parent,
						const struct event *event)
{
	struct ps_node node = {
		.parent = parent,
		.function = event->function,
		.serial = __sync_fetch_and_add(&node_count, 1),
		.name = event->record.name,
	};

	return find_or_add(&nodes, &id, &node);
}

/* Past the limit, a function keeps its counts in one node that hangs from no caller. */
__noinline int count_under(const struct event *event, uint64_t parent, uint64_t *id)
{
	if (!event || !id)
		return 0;

	uint64_t key = ps_node_id(parent, event->function);
	struct ps_node *node = bpf_map_lookup_elem(&nodes, &key);

	if (!node && node_count < path_limit)
		node = add_node(key, parent, event);
	if (!node) {
		drop(PS_DROP_PATH);
		key = ps_node_id(PS_NODE_OTHER, event->function);
		node = add_node(key, PS_NODE_OTHER, event);
	}
	*id = node ? key : PS_NODE_OTHER;
	if (!node) {
		drop(PS_DROP_TABLE);
		return 0;
	}
	if (!(node->processes & PS_PROCESS_BIT(event->record.process)))
		node->processes |= PS_PROCESS_BIT(event->record.process);
	if (event->record.returning)
		__sync_fetch_and_add(&node->counts[PS_RETURNS], 1);
	else
		__sync_fetch_and_add(&node->counts[PS_CALLS], 1);
	return 0;
}
