/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_sample.c - sampled objects, from their birth to their death.
 *
 * Included from meter.c.  Everything here starts as zeros, and is used within
 * an event.  Lanes that share a table need a lock of the interpreter's.
 */

#define METER_MEMORY_COUNT(tally, meaning) METER_COUNT(tally, SAMPLES, meaning)

#define METER_LONGEST_RUN 100
#define METER_SAMPLE_NS   500000 /* the pace at which runs start to lengthen */
#define METER_BURST       4096   /* samples that may come sooner than that */
#define METER_RUN_STEP    16     /* and so many more lengthen a run by one */

/* One object is taken, at random, from each run of consecutive ones.  A run's
 * length is settled before it starts, so the estimates have no bias. */
struct meter_sampler {
    uint32_t skip;   /* objects to pass before the next sample */
    uint32_t run;    /* the length of that sample's run, less one */
    uint32_t rest;   /* how much of the run comes after it */
    uint64_t due_ns; /* when the samples so far would have come, at the pace */
    uint64_t random;
};

METER_INLINE uint32_t
meter_random_below(struct meter_sampler *sampler, uint32_t limit)
{
    sampler->random += 0x9e3779b97f4a7c15UL;
    return (uint32_t)(meter_fold(sampler->random,
                                 sampler->random ^ 0xe7037ed1a0b428dbUL)
                      % limit);
}

/* Whether this object is to be passed over.  If not, call meter_draw(). */

METER_INLINE int
meter_skips(struct meter_sampler *sampler)
{
    const uint32_t skip = __atomic_load_n(&sampler->skip, __ATOMIC_RELAXED);

    if (METER_LIKELY(skip))
        __atomic_store_n(&sampler->skip, skip - 1, __ATOMIC_RELAXED);
    return skip != 0;
}

/* Chooses the next sample, and returns the weight of this one. */

METER_APART uint32_t
meter_draw(struct meter_sampler *sampler)
{
    const uint32_t weight = sampler->run + 1;
    const uint64_t now = meter_nanoseconds();
    uint64_t ahead;
    uint32_t at;

    if (!sampler->random)
        sampler->random = meter_mix(now, (uintptr_t)sampler);
    if (sampler->due_ns < now)
        sampler->due_ns = now;
    ahead = (sampler->due_ns - now) / METER_SAMPLE_NS;
    ahead = ahead > METER_BURST ? (ahead - METER_BURST) / METER_RUN_STEP : 0;
    if (ahead < METER_LONGEST_RUN)
        sampler->due_ns += METER_SAMPLE_NS;
    sampler->run =
        ahead < METER_LONGEST_RUN ? (uint32_t)ahead : METER_LONGEST_RUN - 1;
    at = meter_random_below(sampler, sampler->run + 1);
    sampler->skip = sampler->rest + at;
    sampler->rest = sampler->run - at;
    return weight;
}

enum meter_fate { METER_UNCOUNTED, METER_YOUNG, METER_LIVE };

/* What is known of an address: a sample, the stack that last grew a buffer, or
 * the size that a container had at first. */
struct meter_entry {
    const void *address;
    struct meter_tally *tally;      /* a sample's */
    const struct meter_node *place; /* the interpreter's to use */
    uint64_t bytes;
    uint32_t weight;
    uint32_t next; /* in its bucket, counted from 1 */
    uint8_t fate;
    uint8_t age, flags; /* the interpreter's to use */
};

#define METER_KEPT 0x80 /* a flag: meter_thin() leaves this sample as it is */

/* Entries move when one is added or removed.  A loop that removes some has to
 * run from the last to the first. */
struct meter_table {
    struct meter_entry *entries;
    uint32_t *buckets;
    uint32_t count, capacity;
};

#define METER_LEAST_ENTRIES 1024
#define METER_MOST_ENTRIES  METER_SCALE(meter.ticket.nodes)
#define METER_SPREAD        4 /* buckets to an entry: most lookups find none */

METER_INLINE uint32_t *
meter_bucket_of(const struct meter_table *table, const void *address)
{
    return table->buckets
           + (((uintptr_t)address * 0x9e3779b97f4a7c15UL >> 32)
              & (table->capacity * METER_SPREAD - 1));
}

METER_INLINE struct meter_entry *
meter_find(const struct meter_table *table, const void *address)
{
    uint32_t at = table->count ? *meter_bucket_of(table, address) : 0;

    while (METER_UNLIKELY(at) && table->entries[at - 1].address != address)
        at = table->entries[at - 1].next;
    return at ? &table->entries[at - 1] : NULL;
}

METER_INLINE void
meter_link(struct meter_table *table, struct meter_entry *entry)
{
    uint32_t *const bucket = meter_bucket_of(table, entry->address);

    entry->next = *bucket;
    *bucket = (uint32_t)(entry - table->entries) + 1;
}

METER_INLINE void
meter_unlink(struct meter_table *table, const struct meter_entry *entry)
{
    uint32_t *link = meter_bucket_of(table, entry->address);

    while (&table->entries[*link - 1] != entry)
        link = &table->entries[*link - 1].next;
    *link = entry->next;
}

/* For an object that has moved. */

METER_APART void
meter_readdress(struct meter_table *table, struct meter_entry *entry,
                const void *address)
{
    meter_unlink(table, entry);
    entry->address = address;
    meter_link(table, entry);
}

METER_APART void
meter_remove(struct meter_table *table, struct meter_entry *entry)
{
    const struct meter_entry *const last = &table->entries[--table->count];

    meter_unlink(table, entry);
    if (entry != last) {
        meter_unlink(table, last);
        *entry = *last;
        meter_link(table, entry);
    }
}

METER_APART void
meter_empty(struct meter_table *table)
{
    if (table->entries)
        meter_give_back(table->entries);
    memset(table, 0, sizeof(*table));
}

/* Whether there is room for one more entry. */

METER_APART int
meter_has_room(struct meter_table *table)
{
    struct meter_table grown;

    if (table->count < table->capacity)
        return 1;
    grown.capacity = table->count ? 2 * table->count : METER_LEAST_ENTRIES;
    if (grown.capacity > METER_MOST_ENTRIES)
        return 0;
    grown.entries = (struct meter_entry *)(void *)meter_grow(
        NULL, grown.capacity
                  * (sizeof(*grown.entries) + METER_SPREAD * sizeof(uint32_t)));
    if (!grown.entries)
        return 0;
    grown.buckets = (uint32_t *)(void *)(grown.entries + grown.capacity);
    for (grown.count = 0; grown.count < table->count; grown.count++) {
        grown.entries[grown.count] = table->entries[grown.count];
        meter_link(&grown, &grown.entries[grown.count]);
    }
    meter_empty(table);
    *table = grown;
    return 1;
}

/* The address's entry, which is zeroed if it is new; or NULL at the cap. */

METER_APART struct meter_entry *
meter_entry_for(struct meter_table *table, const void *address)
{
    struct meter_entry *entry = meter_find(table, address);

    if (entry || !meter_has_room(table))
        return entry;
    entry = &table->entries[table->count++];
    memset(entry, 0, sizeof(*entry));
    entry->address = address;
    meter_link(table, entry);
    return entry;
}

/* Adds a sample to its tally's survivors; with a SIGN of -1, takes it away. */

METER_INLINE void
meter_count_survivor(const struct meter_entry *sample, int sign)
{
    const uint64_t objects = (uint64_t)((int64_t)sample->weight * sign);
    struct meter_tally *const tally = sample->tally;

    if (sample->fate == METER_YOUNG)
        METER_MEMORY_COUNT(tally, YOUNG) += objects;
    if (sample->fate == METER_LIVE) {
        METER_MEMORY_COUNT(tally, LIVE) += objects;
        METER_MEMORY_COUNT(tally, LIVE_BYTES) += objects * sample->bytes;
        METER_MEMORY_COUNT(tally, LIVE_VARIANCE) +=
            objects * (sample->weight - 1);
    }
}

/* Brings a sample's tally up to date.  What it has gained was allocated. */

METER_APART void
meter_revise(struct meter_entry *sample, enum meter_fate fate, uint64_t bytes)
{
    meter_count_survivor(sample, -1);
    if (bytes > sample->bytes)
        METER_MEMORY_COUNT(sample->tally, ALLOCATED_BYTES) +=
            (bytes - sample->bytes) * sample->weight;
    sample->fate = (uint8_t)fate;
    sample->bytes = bytes;
    meter_count_survivor(sample, 1);
}

/* A sample has died, owning so many bytes; 0 if that is not known. */

METER_APART void
meter_bury(struct meter_table *samples, struct meter_entry *sample,
           uint64_t bytes)
{
    meter_revise(sample, METER_UNCOUNTED, bytes);
    meter_remove(samples, sample);
}

/* Frees a quarter of a full table.  The lightest samples draw lots, and those
 * that stay stand for those that go. */

METER_APART void
meter_thin(struct meter_table *samples, struct meter_sampler *sampler)
{
    uint32_t least, at;

    for (least = 2; least && samples->count > samples->capacity / 4 * 3;
         least *= 2) {
        for (at = samples->count; at--;) {
            struct meter_entry *const sample = &samples->entries[at];

            if (sample->weight >= least || sample->flags & METER_KEPT)
                continue;
            meter_count_survivor(sample, -1);
            if (meter_random_below(sampler, least) >= sample->weight)
                meter_remove(samples, sample);
            else {
                sample->weight = least;
                meter_count_survivor(sample, 1);
            }
        }
    }
}

/* Counts a new object, and follows it.  NULL if there is no memory at all. */

METER_APART struct meter_entry *
meter_sample(struct meter_table *samples, struct meter_sampler *sampler,
             const void *address, struct meter_tally *tally, uint32_t weight,
             enum meter_fate fate, uint64_t bytes)
{
    struct meter_entry *sample = meter_find(samples, address);

    if (sample)
        meter_bury(samples, sample, 0);
    if (!tally)
        return NULL;
    METER_MEMORY_COUNT(tally, SAMPLES)++;
    METER_MEMORY_COUNT(tally, ALLOCATED) += weight;
    METER_MEMORY_COUNT(tally, ALLOCATED_VARIANCE) +=
        (uint64_t)weight * (weight - 1);
    if (!meter_has_room(samples))
        meter_thin(samples, sampler);
    sample = meter_entry_for(samples, address);
    if (sample) {
        sample->tally = tally;
        sample->weight = weight;
        meter_revise(sample, fate, bytes);
    }
    return sample;
}

/* A census finds growth and holders anew.  FINDINGS has the tallies of the last
 * one, which this takes back. */

METER_APART void
meter_retract(struct meter_table *findings)
{
    uint32_t at;

    for (at = 0; at < findings->count; at++) {
        struct meter_tally *const tally = findings->entries[at].tally;

        METER_MEMORY_COUNT(tally, LIVE) = 0;
        METER_MEMORY_COUNT(tally, LIVE_BYTES) = 0;
        METER_MEMORY_COUNT(tally, RETAINED) = 0;
        METER_MEMORY_COUNT(tally, RETAINED_BYTES) = 0;
    }
    meter_empty(findings);
}

/* Lists a tally among the findings, or returns NULL.  The tally of last resort
 * has samples too, so it could not be taken back. */

METER_APART struct meter_tally *
meter_finding(const struct meter_lane *lane, struct meter_table *findings,
              struct meter_tally *tally)
{
    struct meter_entry *const entry = tally && tally != lane->tables.other_tally
                                          ? meter_entry_for(findings, tally)
                                          : NULL;

    if (!entry) {
        meter_lose(METER_LOST_ROOM);
        return NULL;
    }
    entry->tally = tally;
    return tally;
}

/* Counts what a container has gained.  PLACE last grew it, and may be NULL.
 * OBJECTS is 1 if the container is new and no sample stands for it. */

METER_APART struct meter_tally *
meter_count_growth(struct meter_lane *lane, struct meter_table *findings,
                   const struct meter_node *place, const char *klass,
                   uint64_t objects, uint64_t bytes)
{
    struct meter_tally *tally;

    if (!place)
        place = meter_root(lane, "(grown at no known line)");
    tally = meter_finding(lane, findings,
                          meter_tally_at(lane, place, "growth", klass, ""));
    if (!tally)
        return NULL;
    objects = METER_MEMORY_COUNT(tally, LIVE) += objects;
    bytes = METER_MEMORY_COUNT(tally, LIVE_BYTES) += bytes;
    if (METER_MEMORY_COUNT(tally, ALLOCATED) < objects)
        METER_MEMORY_COUNT(tally, ALLOCATED) = objects;
    if (METER_MEMORY_COUNT(tally, ALLOCATED_BYTES) < bytes)
        METER_MEMORY_COUNT(tally, ALLOCATED_BYTES) = bytes;
    return tally;
}
