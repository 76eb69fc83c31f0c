#include "stack/spots.h"

#include <string.h>

static uint64_t hash_of(const struct ps_spot_key *key)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < PS_COUNT(key->words); i++)
		hash = (hash ^ hash >> 29 ^ key->words[i]) * 0x9e3779b97f4a7c15;
	return hash;
}

struct ps_spot *ps_spots_find(const struct ps_spots *spots, const struct ps_spot_key *key)
{
	size_t at = ps_index_find(&spots->index, hash_of(key));

	if (at == PS_NOWHERE || memcmp(&spots->items[at]->key, key, sizeof(*key)) != 0)
		return NULL;
	return spots->items[at];
}

struct ps_spot *ps_spots_add(struct ps_spots *spots, const struct ps_spot_key *key)
{
	struct ps_spot *spot = ps_alloc(1, sizeof(*spot));

	spot->key = *key;
	spot->location = PS_NOWHERE;
	return *PS_APPEND(spots->items, spots->count) = spot;
}

struct ps_spot *ps_spots_keep(struct ps_spots *spots, bool sound)
{
	struct ps_spot *spot = spots->items[spots->count - 1];
	struct ps_function *function = &spot->function;

	if (!function->name)
		function->name = ps_strdup(function->label);
	if (!function->package)
		function->package = ps_strdup("");
	if (!function->file)
		function->file = ps_strdup(spot->file ? spot->file : "");
	if (sound) {
		ps_index_remove(&spots->index, hash_of(&spot->key));
		ps_index_add(&spots->index, hash_of(&spot->key), spots->count - 1);
	}
	return spot;
}

struct ps_spot *ps_spots_named(struct ps_spots *spots, const char *label)
{
	const struct ps_spot_key key = {{0, 0, (uintptr_t)label, UINT64_MAX}};
	struct ps_spot *spot = ps_spots_find(spots, &key);

	if (spot)
		return spot;
	spot = ps_spots_add(spots, &key);
	spot->function.label = ps_strdup(label);
	spot->file = ps_strdup("");
	return ps_spots_keep(spots, true);
}

void ps_spots_forget(struct ps_spots *spots)
{
	ps_index_free(&spots->index);
}

void ps_spots_free(struct ps_spots *spots)
{
	for (size_t i = 0; i < spots->count; i++) {
		ps_function_free(&spots->items[i]->function);
		free(spots->items[i]->file);
		free(spots->items[i]);
	}
	free(spots->items);
	ps_spots_forget(spots);
	*spots = (struct ps_spots){0};
}
