#include "util/util.h"
#include "source/meter/copy.h"

#include <string.h>
#include <sys/param.h>

/* Protocol 1 has a header, and then clocks, nodes and names at fixed places. */
struct header_1 {
	uint32_t lease, unused[15];
	uint64_t clocks, nodes, name_bytes; /* taken; these can pass the limits */
	uint64_t address;
	uint64_t lost[METER_LOST_CHILDREN + 1];
};

#define CLOCKS_AT_1 65536
#define CLOCK_SIZE_1 64
#define NODE_SIZE_1 32
#define NODES_AT_1(nodes) (CLOCKS_AT_1 + METER_SCALE(nodes) / 4 * CLOCK_SIZE_1)
#define NAMES_AT_1(nodes) (NODES_AT_1(nodes) + ((uint64_t)(nodes) + 2050) * NODE_SIZE_1)

uint64_t ps_protocol_1_size(uint32_t nodes)
{
	return NAMES_AT_1(nodes) + METER_SCALE(nodes) * 128;
}

void ps_copy_bytes(int fd, void *to, size_t size, uint64_t offset)
{
	for (ssize_t got; size && (got = pread(fd, to, size, (off_t)offset)) > 0;) {
		to = (char *)to + got;
		size -= (size_t)got;
		offset += (size_t)got;
	}
	memset(to, 0, size);
	/* Callers rely on the order of their copies, which a system call does not promise. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static char *bytes_at(const struct ps_extent *extent, uint64_t offset, size_t size)
{
	char *bytes = ps_alloc(size, 1);

	ps_copy_bytes(extent->fd, bytes, size, extent->start + offset);
	return bytes;
}

static void take_1(struct ps_copy *copy, const struct ps_extent *extent)
{
	const uint64_t nodes_at = NODES_AT_1(extent->nodes), names_at = NAMES_AT_1(extent->nodes);
	struct ps_records *nodes = PS_APPEND(copy->nodes, copy->node_rows);
	struct ps_records *clocks = PS_APPEND(copy->clocks, copy->clock_rows);
	struct header_1 header;

	ps_copy_bytes(extent->fd, &header, sizeof(header), 0);
	*nodes =
		(struct ps_records){.count = MIN(header.nodes, (names_at - nodes_at) / NODE_SIZE_1),
				    .size = NODE_SIZE_1,
				    .address = header.address + nodes_at,
				    .id_step = 1,
				    .meanings = {METER_MEANS_HITS, METER_MEANS_MISSES}};
	for (uint8_t i = 0; extent->flags & METER_CALLS && i < 3; i++)
		nodes->meanings[i] = METER_MEANS_ENTRIES + i;
	nodes->start = copy->node_bytes = bytes_at(extent, nodes_at, nodes->count * nodes->size);

	ps_copy_bytes(extent->fd, &header, sizeof(header), 0);
	copy->name_bytes = MIN(header.name_bytes, extent->size - names_at);
	copy->names = bytes_at(extent, names_at, copy->name_bytes);
	clocks->size = CLOCK_SIZE_1;
	clocks->count = MIN(header.clocks, (nodes_at - CLOCKS_AT_1) / CLOCK_SIZE_1);
	clocks->start = copy->clock_bytes =
		bytes_at(extent, CLOCKS_AT_1, clocks->count * clocks->size);
	memcpy(copy->header.lost, header.lost, sizeof(header.lost));
	copy->damaged = !nodes->count || !copy->name_bytes;
}

/* The slice as far as it is taken. What comes before the blocks is left as zeroes. */
static char *take_blocks(struct ps_copy *copy, const struct ps_extent *extent, size_t *size)
{
	ps_copy_bytes(extent->fd, &copy->header, sizeof(copy->header),
		      extent->start + METER_HEADER_AT);
	if (copy->header.magic != METER_MAGIC || copy->header.size > extent->size ||
	    copy->header.size < METER_GRAIN) {
		copy->header = (struct meter_header){.size = METER_GRAIN};
		copy->damaged = 1;
	}
	*size = copy->header.size / METER_BLOCK_SIZE * METER_BLOCK_SIZE;

	char *bytes = ps_alloc(*size, 1);

	ps_copy_bytes(extent->fd, bytes + METER_GRAIN, *size - METER_GRAIN,
		      extent->start + METER_GRAIN);
	return bytes;
}

static size_t find_rows(struct ps_copy *copy, const char *bytes, size_t size, enum meter_kind kind,
			struct ps_records **list)
{
	const size_t least = kind == METER_CLOCKS	? sizeof(struct meter_clock)
			     : kind >= METER_OPEN_CALLS ? sizeof(struct meter_call)
							: offsetof(struct meter_node, counts);
	struct meter_block block;
	size_t count = 0;

	for (size_t at = METER_GRAIN; at < size; at += METER_BLOCK_SIZE) {
		memcpy(&block, bytes + at, sizeof(block));
		if (block.kind != kind)
			continue;
		if (block.first < sizeof(block) || block.first > METER_BLOCK_SIZE ||
		    block.record_size < least) {
			copy->damaged++;
			continue;
		}

		struct ps_records *rows = PS_APPEND(*list, count);

		*rows = (struct ps_records){.start = bytes + at + block.first,
					    .count = (size_t)(METER_BLOCK_SIZE - block.first) /
						     block.record_size,
					    .size = block.record_size,
					    .address = block.address + block.first,
					    .id = at + block.first,
					    .id_step = block.record_size};
		memcpy(rows->meanings, block.meanings, sizeof(rows->meanings));
	}
	return count;
}

/* Names and clocks are read after nodes: a name is whole before a node refers to it, and time
 * leaves a clock before a node has it. */
void ps_copy_take(struct ps_copy *copy, const struct ps_extent *extent)
{
	size_t size;

	if (extent->version == 1) {
		take_1(copy, extent);
		return;
	}
	copy->node_bytes = take_blocks(copy, extent, &size);
	copy->names = take_blocks(copy, extent, &copy->name_bytes);
	copy->node_rows = find_rows(copy, copy->node_bytes, size, METER_NODES, &copy->nodes);
	copy->tally_rows = find_rows(copy, copy->node_bytes, size, METER_TALLIES, &copy->tallies);
	copy->open_rows =
		find_rows(copy, copy->node_bytes, size, METER_OPEN_CALLS, &copy->open_calls);
	copy->slow_rows =
		find_rows(copy, copy->node_bytes, size, METER_SLOW_CALLS, &copy->slow_calls);
	copy->clock_rows =
		find_rows(copy, copy->names, copy->name_bytes, METER_CLOCKS, &copy->clocks);
}

void ps_copy_free(struct ps_copy *copy)
{
	free(copy->nodes);
	free(copy->clocks);
	free(copy->tallies);
	free(copy->open_calls);
	free(copy->slow_calls);
	free(copy->names);
	free(copy->node_bytes);
	free(copy->clock_bytes);
}
