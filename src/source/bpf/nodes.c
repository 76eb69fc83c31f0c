#include "source/bpf/nodes.h"

#include <string.h>

#include "model/merge.h"

struct reading {
	struct ps_recording *recording;
	struct entry {
		uint64_t id;
		struct ps_node node;
	} * entries;
	size_t count;
	struct ps_index paths, functions;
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

size_t ps_nodes_add_root(struct ps_recording *recording, const char *name)
{
	const struct ps_function function = {.name = (char *)name, .package = "", .file = ""};

	return ps_recording_add_path(recording, PS_NOWHERE,
				     ps_recording_add_function(recording, &function));
}

static size_t function_of(struct reading *reading, struct ps_feed *feed, const struct ps_node *node)
{
	size_t position = ps_index_find(&reading->functions, node->function);
	struct ps_function function;

	if (position == PS_NOWHERE) {
		ps_feed_name(feed, &node->name, &function);
		position = ps_recording_add_function(reading->recording, &function);
		ps_index_add(&reading->functions, node->function, position);
	} else if (!reading->recording->functions[position].line) {
		/* It was first seen at a return, where Ruby does not say where it starts. */
		reading->recording->functions[position].line = (int32_t)node->name.line;
	}
	return position;
}

/* In a table that is still growing, a parent may have been added behind the reader's back. */
static size_t parent_of(struct reading *reading, const struct ps_node *node)
{
	size_t parent = ps_index_find(&reading->paths, node->parent);

	if (parent != PS_NOWHERE || node->parent == PS_NODE_ROOT)
		return parent;
	parent = ps_index_find(&reading->paths, PS_NODE_OTHER);
	if (parent == PS_NOWHERE) {
		parent = ps_nodes_add_root(reading->recording, PS_OTHER_CALLERS);
		ps_index_add(&reading->paths, PS_NODE_OTHER, parent);
	}
	return parent;
}

static void bill_open_frame(const void *key, const void *value, void *context)
{
	const struct ps_stack *stack = value;
	struct reading *reading = context;
	size_t path = ps_index_find(&reading->paths, stack->top.node);

	(void)key;
	if (stack->thread && stack->level && path != PS_NOWHERE && reading->now_ns > stack->last_ns)
		reading->recording->paths[path].own[PS_SELF_NS] += reading->now_ns - stack->last_ns;
}

void ps_nodes_read(struct ps_feed *feed, const struct bpf_map *nodes, const struct bpf_map *stacks,
		   uint64_t now_ns, struct ps_recording *recording)
{
	struct reading reading = {.recording = recording, .now_ns = now_ns};

	ps_table_each(nodes, collect_node, &reading, recording);
	ps_feed_drain(feed);
	ps_sort(reading.entries, reading.count, sizeof(*reading.entries), by_serial);
	for (size_t i = 0; i < reading.count; i++) {
		const struct ps_node *node = &reading.entries[i].node;
		size_t parent = parent_of(&reading, node);
		size_t path =
			ps_recording_add_path(recording, parent, function_of(&reading, feed, node));

		memcpy(recording->paths[path].own, node->counts, sizeof(node->counts));
		ps_index_add(&reading.paths, reading.entries[i].id, path);
	}
	ps_table_each(stacks, bill_open_frame, &reading, recording);
	free(reading.entries);
	ps_index_free(&reading.paths);
	ps_index_free(&reading.functions);
}
