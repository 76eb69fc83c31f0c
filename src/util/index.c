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

void ps_index_free(struct ps_index *index)
{
	free(index->slots);
	*index = (struct ps_index){0};
}
