#include "source/bpf/nodes.h"

#include <string.h>

struct reading {
	struct ps_merger *merger;
	struct entry {
		uint64_t id;
		struct ps_node node;
	} * entries;
	size_t count;
	struct ps_index paths;
	uint64_t now_ns;
};

static void collect_node(const void *key, const void *value, void *context)
{
	struct reading *reading = context;

	*PS_APPEND(reading->entries, reading->count) =
		(struct entry){*(const uint64_t *)key, *(const struct ps_node *)value};
}

static int by_serial(const void *left_item, const void *right_item)
{
	const struct entry *left = left_item, *right = right_item;

	return (left->node.serial > right->node.serial) - (left->node.serial < right->node.serial);
}

/* In a table that is still growing, a parent may have been added behind the reader's back. */
static size_t parent_of(struct reading *reading, const struct ps_node *node)
{
	size_t parent = ps_index_find(&reading->paths, node->parent);

	return parent != PS_NOWHERE || node->parent == PS_NODE_ROOT
		       ? parent
		       : ps_merge_root(reading->merger, PS_OTHER_CALLERS);
}

static void bill_open_frame(const void *key, const void *value, void *context)
{
	const struct ps_stack *stack = value;
	struct reading *reading = context;
	size_t path = ps_index_find(&reading->paths, stack->top.node);

	(void)key;
	if (stack->thread && stack->level && path != PS_NOWHERE && reading->now_ns > stack->last_ns)
		ps_recording_count(
			reading->merger->recording, path,
			(uint64_t[PS_METRICS]){[PS_SELF_NS] = reading->now_ns - stack->last_ns});
}

void ps_nodes_read(struct ps_feed *feed, const struct bpf_map *nodes, const struct bpf_map *stacks,
		   uint64_t now_ns, struct ps_merger *merger)
{
	struct reading reading = {.merger = merger, .now_ns = now_ns};

	ps_table_each(nodes, collect_node, &reading, merger->recording);
	ps_feed_drain(feed);
	ps_sort(reading.entries, reading.count, sizeof(*reading.entries), by_serial);
	for (size_t i = 0; i < reading.count; i++) {
		const struct ps_node *node = &reading.entries[i].node;
		size_t parent = parent_of(&reading, node);
		uint64_t values[PS_METRICS] = {0};
		struct ps_function function;

		ps_feed_name(feed, &node->name, &function);
		function.processes = node->processes;
		memcpy(values, node->counts, sizeof(node->counts));
		ps_index_add(&reading.paths, reading.entries[i].id,
			     ps_merge_path(merger, parent, ps_merge_function(merger, &function),
					   values));
	}
	ps_table_each(stacks, bill_open_frame, &reading, merger->recording);
	free(reading.entries);
	ps_index_free(&reading.paths);
}
