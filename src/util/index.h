/* A hash table from 64-bit keys to positions in an array. All zeroes is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PS_NOWHERE SIZE_MAX

struct ps_index {
	struct ps_index_slot *slots;
	size_t count, capacity;
};

size_t ps_index_find(const struct ps_index *index, uint64_t key);

/* The key must be new. */
void ps_index_add(struct ps_index *index, uint64_t key, size_t position);

/* Does nothing if the key is absent. */
void ps_index_remove(struct ps_index *index, uint64_t key);
void ps_index_free(struct ps_index *index);
