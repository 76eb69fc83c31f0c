#include "stack/shot.h"

#define MAX_BYTES (128U << 20)

/* To read this much more costs less than another piece. */
#define SMALL_GAP 512

void ps_shot_clear(struct ps_shot *shot)
{
	shot->once.count = shot->often.count = shot->once.size = shot->often.size = 0;
}

static void add_piece(struct ps_pieces *pieces, uint64_t start, uint64_t end)
{
	if (end <= start)
		return;

	struct ps_piece *last = pieces->count ? &pieces->items[pieces->count - 1] : NULL;

	if (last && start - (last->address + last->size) <= SMALL_GAP) {
		start = last->address;
		pieces->size -= last->size;
		pieces->count--;
	}

	size_t size = end - start < MAX_BYTES ? end - start : MAX_BYTES;

	if (pieces->count < PS_SHOT_PIECES) {
		pieces->items[pieces->count++] = (struct ps_piece){start, size, pieces->size};
		pieces->size += size;
	}
}

void ps_shot_once(struct ps_shot *shot, uint64_t start, uint64_t end)
{
	add_piece(&shot->once, start, end);
}

void ps_shot_often(struct ps_shot *shot, uint64_t start, uint64_t end)
{
	add_piece(&shot->often, start, end);
}

static void queue(struct ps_memory *memory, const struct ps_pieces *pieces, char *bytes,
		  bool backwards)
{
	for (size_t i = 0; i < pieces->count; i++) {
		const struct ps_piece *at = &pieces->items[backwards ? pieces->count - 1 - i : i];

		ps_memory_queue(memory, at->address, bytes + at->offset, at->size);
	}
}

bool ps_shot_take(struct ps_shot *shot, struct ps_memory *memory, unsigned copies)
{
	size_t size = shot->once.size + copies * shot->often.size;

	if (!ps_expect(memory, size < MAX_BYTES, "its stack is too deep to read"))
		return false;
	if (size > shot->capacity) {
		free(shot->bytes);
		shot->capacity = size + size / 2;
		shot->bytes = ps_alloc(1, shot->capacity);
	}
	shot->copies = copies;
	queue(memory, &shot->once, shot->bytes, false);
	/* A short loop can fall into step with the reads, and then looks still in one order. */
	for (size_t i = 0; i < copies; i++)
		queue(memory, &shot->often, shot->bytes + shot->once.size + i * shot->often.size,
		      i % 4 == 2);
	return ps_expect(memory, ps_memory_fetch(memory), PS_FAULT_UNMAPPED);
}
