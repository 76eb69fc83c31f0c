/*
 * Reads pieces of a running process as nearly at one moment as can be: in one system call. A piece
 * that changes quickly is read several times over, so that the copies show what stood still.
 */
#pragma once

#include <string.h>

#include "stack/memory.h"

#define PS_SHOT_PIECES 16

struct ps_shot {
	struct ps_pieces {
		struct ps_piece {
			uint64_t address;
			size_t size, offset;
		} items[PS_SHOT_PIECES];
		size_t count, size;
	} once, often;
	unsigned copies;
	char *bytes;
	size_t capacity;
};

void ps_shot_clear(struct ps_shot *shot);

/* Both take the bytes from START up to END. The second reads them for each copy. */
void ps_shot_once(struct ps_shot *shot, uint64_t start, uint64_t end);
void ps_shot_often(struct ps_shot *shot, uint64_t start, uint64_t end);

bool ps_shot_take(struct ps_shot *shot, struct ps_memory *memory, unsigned copies);

static inline const char *ps_pieces_at(const struct ps_pieces *pieces, const char *bytes,
				       uint64_t address, size_t size)
{
	for (const struct ps_piece *at = pieces->items; at < pieces->items + pieces->count; at++)
		if (size <= at->size && address - at->address <= at->size - size)
			return bytes + at->offset + (address - at->address);
	return NULL;
}

/* NULL unless those bytes were read for each copy. */
static inline const char *ps_shot_copy(const struct ps_shot *shot, unsigned copy, uint64_t address,
				       size_t size)
{
	return ps_pieces_at(&shot->often, shot->bytes + shot->once.size + copy * shot->often.size,
			    address, size);
}

/* The first copy, or the only one, or NULL. */
static inline const char *ps_shot_at(const struct ps_shot *shot, uint64_t address, size_t size)
{
	const char *bytes = ps_shot_copy(shot, 0, address, size);

	return bytes ? bytes : ps_pieces_at(&shot->once, shot->bytes, address, size);
}

/* ps_peek() in a copy, or in the only one; 0 if the member was not read. */
static inline uint64_t ps_shot_peek(const struct ps_shot *shot, unsigned copy, uint64_t base,
				    struct ps_member_at member)
{
	const char *bytes = ps_shot_copy(shot, copy, base + member.offset, member.size);

	if (!bytes)
		bytes = ps_pieces_at(&shot->once, shot->bytes, base + member.offset, member.size);
	return bytes ? ps_member_value(bytes, member) : 0;
}
