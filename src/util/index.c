#include "util/util.h"
#include "util/index.h"

struct ps_index_slot {
	uint64_t key;
	size_t position_plus_one;
};

static struct ps_index_slot *slot_for(const struct ps_index *index, uint64_t key)
{
	size_t at = (size_t)(key * 0x9e3779b97f4a7c15 >> 32);

	for (;; at++) {
		struct ps_index_slot *slot = &index->slots[at & (index->capacity - 1)];

		if (!slot->position_plus_one || slot->key == key)
			return slot;
	}
}

size_t ps_index_find(const struct ps_index *index, uint64_t key)
{
	return index->capacity ? slot_for(index, key)->position_plus_one - 1 : PS_NOWHERE;
}

static void grow(struct ps_index *index)
{
	struct ps_index old = *index;

	index->capacity = old.capacity ? 2 * old.capacity : 64;
	index->slots = ps_alloc(index->capacity, sizeof(*index->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].position_plus_one)
			*slot_for(index, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void ps_index_add(struct ps_index *index, uint64_t key, size_t position)
{
	if (4 * ++index->count > 3 * index->capacity)
		grow(index);
	*slot_for(index, key) = (struct ps_index_slot){key, position + 1};
}

/* A search stops at an empty slot, so the entries that follow the gap are placed anew. */
void ps_index_remove(struct ps_index *index, uint64_t key)
{
	if (ps_index_find(index, key) == PS_NOWHERE)
		return;

	size_t at = (size_t)(slot_for(index, key) - index->slots);

	index->slots[at].position_plus_one = 0;
	index->count--;
	for (;;) {
		at = (at + 1) & (index->capacity - 1);

		struct ps_index_slot moved = index->slots[at];

		if (!moved.position_plus_one)
			return;
		index->slots[at].position_plus_one = 0;
		*slot_for(index, moved.key) = moved;
	}
}

void ps_index_free(struct ps_index *index)
{
	free(index->slots);
	*index = (struct ps_index){0};
}
