#include "stack/spots.h"

/* Code that has lasted is likely to stay, so a spot is trusted for a small part of its age. */
#define TRUSTED_PART_OF_AGE 32
#define MAX_TRUST_NS 1000000000

uint64_t ps_spot_hash(const struct ps_spot_key *key)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < PS_COUNT(key->words); i++)
		hash = (hash ^ hash >> 29 ^ key->words[i]) * 0x9e3779b97f4a7c15;
	return hash;
}

struct ps_spot *ps_spots_find(struct ps_spots *spots, const struct ps_spot_key *key)
{
	size_t at = ps_index_find(&spots->index, ps_spot_hash(key));

	if (at == PS_NOWHERE || memcmp(&spots->items[at]->key, key, sizeof(*key)) != 0)
		return NULL;

	struct ps_spot *spot = spots->items[at];
	uint64_t unchecked = spots->now_ns - spot->checked_ns;

	if (unchecked > MAX_TRUST_NS ||
	    unchecked > (spot->checked_ns - spot->made_ns) / TRUSTED_PART_OF_AGE)
		ps_spots_doubt(spots, spot);
	return spot;
}

void ps_spots_doubt(struct ps_spots *spots, struct ps_spot *spot)
{
	if (spot->checked_ns == spots->now_ns)
		return;
	spot->checked_ns = spots->now_ns;
	if (spots->doubted_count == spots->doubted_capacity)
		*PS_APPEND(spots->doubted, spots->doubted_capacity) = NULL;
	spots->doubted[spots->doubted_count++] = spot;
}

bool ps_spots_check(struct ps_spots *spots, struct ps_memory *memory)
{
	bool all_hold = true;

	for (size_t i = 0; i < spots->doubted_count; i++)
		ps_witnesses_ask(spots->doubted[i]->witnesses, PS_SPOT_WITNESSES, memory);
	ps_memory_fetch(memory);
	while (spots->doubted_count) {
		const struct ps_spot *spot = spots->doubted[--spots->doubted_count];

		if (!ps_witnesses_hold(spot->witnesses, PS_SPOT_WITNESSES)) {
			ps_index_remove(&spots->index, ps_spot_hash(&spot->key));
			all_hold = false;
		}
	}
	return all_hold;
}

struct ps_spot *ps_spots_add(struct ps_spots *spots, const struct ps_spot_key *key)
{
	struct ps_spot *spot = ps_alloc(1, sizeof(*spot));

	spot->key = *key;
	spot->location = PS_NOWHERE;
	spot->made_ns = spots->now_ns;
	return *PS_APPEND(spots->items, spots->count) = spot;
}

static void free_spot(struct ps_spot *spot)
{
	ps_function_free(&spot->function);
	free(spot->file);
	free(spot);
}

struct ps_spot *ps_spots_keep(struct ps_spots *spots, bool sound)
{
	static struct ps_spot blank;
	struct ps_spot *spot = spots->items[spots->count - 1];
	struct ps_function *function = &spot->function;

	if (!sound) {
		free_spot(spots->items[--spots->count]);
		return &blank;
	}
	if (!function->label)
		function->label = ps_strdup("");
	if (!function->name)
		function->name = ps_strdup(function->label);
	if (!function->package)
		function->package = ps_strdup("");
	if (!function->file)
		function->file = ps_strdup(spot->file ? spot->file : "");
	spots->bytes += sizeof(*spot) + 2 * (strlen(function->label) + strlen(function->file));
	ps_index_remove(&spots->index, ps_spot_hash(&spot->key));
	ps_index_add(&spots->index, ps_spot_hash(&spot->key), spots->count - 1);
	/* It took many reads, and its code may have been replaced between two of them. */
	ps_spots_doubt(spots, spot);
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
	for (size_t i = 0; i < spots->count; i++)
		free_spot(spots->items[i]);
	free(spots->items);
	free(spots->doubted);
	ps_spots_forget(spots);
	*spots = (struct ps_spots){0};
}
