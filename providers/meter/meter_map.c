/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_map.c - hashes and hash tables.
 *
 * Included from meter.c.  Things are told apart by their 64-bit hashes alone.
 */

#define METER_LEAST_SLOTS 256

/* A hash of two numbers that are both large, as addresses are. */

METER_INLINE uint64_t
meter_fold(uint64_t one, uint64_t other)
{
    __extension__ const unsigned __int128 product =
        (unsigned __int128)one * other;

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#define meter_mix(hash, word)                                                  \
  meter_fold((uint64_t)(hash) ^ (uint64_t)(word), 0x9e3779b97f4a7c15UL)

METER_INLINE uint64_t
meter_word(const void *bytes)
{
    uint64_t word;

    __builtin_memcpy(&word, bytes, sizeof(word));
    return word;
}

METER_INLINE uint64_t
meter_mix_bytes(uint64_t hash, const char *bytes, size_t length)
{
    uint64_t word = 1;
    size_t at;

    if (length < sizeof(word)) {
        for (at = 0; at < length; at++)
            word = word << 8 | (unsigned char)bytes[at];
        return meter_mix(hash, word);
    }
    hash = meter_mix(hash, length);
    for (at = 0; at + sizeof(word) < length; at += sizeof(word))
        hash = meter_mix(hash, meter_word(bytes + at));
    return meter_mix(hash, meter_word(bytes + length - sizeof(word)));
}

/* The key's slot, or the empty one where it would go. */

METER_INLINE struct meter_slot *
meter_slot(const struct meter_map *map, uint64_t key)
{
    struct meter_slot *slot = map->slots + (key & map->mask);

    while (METER_UNLIKELY(slot->key != key) && slot->key)
        slot = slot == map->slots + map->mask ? map->slots : slot + 1;
    return slot;
}

#define meter_get(map, key) (meter_slot(map, key)->value)

static void
meter_map_clear(struct meter_map *map)
{
    memset(map->slots, 0, (map->mask + 1UL) * sizeof(*map->slots));
    map->count = 0;
}

/* Makes a map, or makes it twice as large. */

static int
meter_map_grow(struct meter_map *map)
{
    const struct meter_map old = *map;
    const size_t size = old.slots ? 2 * (old.mask + 1UL) : METER_LEAST_SLOTS;
    struct meter_map grown;
    size_t at;

    grown.slots =
        (struct meter_slot *)meter_allocate_table(size * sizeof(*old.slots));
    grown.mask = (uint32_t)(size - 1);
    grown.count = old.count;
    if (!grown.slots)
        return 0;
    for (at = 0; old.slots && at <= old.mask; at++) {
        if (old.slots[at].key)
            *meter_slot(&grown, old.slots[at].key) = old.slots[at];
    }
    *map = grown;
    if (old.slots)
        meter_free_table(old.slots, size / 2 * sizeof(*old.slots));
    return 1;
}

/* Whether there is room for one more key. */

static int
meter_map_reserve(struct meter_map *map)
{
    return map->count < map->mask / 4 * 3 || meter_map_grow(map);
}

/* There must be room. */

static void
meter_put(struct meter_map *map, uint64_t key, void *value)
{
    struct meter_slot *const slot = meter_slot(map, key);

    map->count += !slot->key;
    slot->value = value;
    slot->key = key;
}

/* A program can make up keys without end, so when this table has reached its
 * greatest size it starts afresh. */

METER_APART void
meter_remember(struct meter_lane *lane, uint64_t key, void *value)
{
    struct meter_map *const map = &lane->tables.shortcuts;

    if (map->count >= map->mask / 2
        && (map->mask + 1UL >= METER_SCALE(meter.ticket.nodes)
            || !meter_map_grow(map)))
        meter_map_clear(map);
    meter_put(map, key, value);
}

#define meter_recall(lane, key) meter_get(&(lane)->tables.shortcuts, key)
