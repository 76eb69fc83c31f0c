/*
 * Copies what one process's meter has counted, and finds the records in it. The process can write
 * anything there at any time, so every number in the copy is checked.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "meter/meter_format.h"

struct ps_extent {
	int fd;
	uint32_t version;
	uint32_t flags, nodes; /* of the ticket */
	uint64_t start, size;  /* of the slice */
};

/* Records of one kind, side by side. */
struct ps_records {
	const char *start;
	size_t count, size;
	uint64_t address;     /* of the first, in the process */
	uint64_t id, id_step; /* what a node calls the first as its parent, and each next one */
	uint8_t meanings[sizeof(((struct meter_block *)0)->meanings)];
};

struct ps_copy {
	struct meter_header header;
	struct ps_records *nodes, *clocks, *tallies, *open_calls, *slow_calls;
	size_t node_rows, clock_rows, tally_rows, open_rows, slow_rows;
	char *names; /* a node's name is an offset in these */
	size_t name_bytes;
	char *node_bytes, *clock_bytes;
	uint64_t damaged;
};

void ps_copy_take(struct ps_copy *copy, const struct ps_extent *place);
void ps_copy_free(struct ps_copy *copy);

/* Whatever cannot be read is zero. */
void ps_copy_bytes(int fd, void *to, size_t size, uint64_t offset);

/* Protocol 1 has no pool, but a file of this size for each process. */
uint64_t ps_protocol_1_size(uint32_t nodes);
