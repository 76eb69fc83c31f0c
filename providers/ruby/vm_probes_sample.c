/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_sample.c - the meter's samples of objects, from one collection to the next.
 *
 * Included from vm_probes_memory.c.  All Ractors share one lane, under the VM lock.  An entry never
 * outlives its object: it goes when marking ends, before the object can be swept.
 */

struct probe_memory {
    struct meter_table samples;
    struct meter_table sizes;    /* of the containers that were there at first */
    struct meter_table notes;    /* of large buffers: the place, and as weight the GC's count */
    struct meter_table findings; /* of the last census */
    const struct meter_node *growing;
    size_t gc_count, first_gc_count;
    uint64_t first_gc_ns;
    bool unnoted; /* some large buffer has no note */
    bool stopped;
};

/* An entry's flags, beside METER_KEPT: that is for a sample that answers for its large buffer. */
enum {
    PROBE_OLD = 1,     /* only a major collection can free it */
    PROBE_COUNTED = 2, /* a census has counted its buffer as allocated */
};

static struct {
    struct meter_sampler sampler;
} __attribute__((aligned(64))) probe_samplers[PROBE_SAMPLERS];

/* A collection has gone unseen, so no address in the tables can be trusted. */
static bool probe_memory_stale;

#define PROBE_MEMORY ((struct probe_memory *)meter.state->own)

static void
probe_memory_forget(struct probe_memory *memory)
{
    while (memory->samples.count) {
        meter_bury(&memory->samples, memory->samples.entries, 0);
    }
    meter_empty(&memory->sizes);
    meter_lose(METER_LOST_CENSUS);
}

/* Unless this gives NULL, PROBE_MEMORY is there until meter_end(). */
static struct meter_lane *
probe_memory_begin(void)
{
    if (!GET_VM()->running || !meter_wants(METER_MEMORY)) return NULL;

    struct meter_lane *const lane = meter_begin(GET_VM(), METER_MEMORY);
    if (!lane) return NULL;

    if (!PROBE_MEMORY && (meter.state->own = meter_allocate(sizeof(struct probe_memory)))) {
        PROBE_MEMORY->gc_count = PROBE_MEMORY->first_gc_count = rb_gc_count();
        PROBE_MEMORY->first_gc_ns = rb_gc_total_time();
        memset(probe_samplers, 0, sizeof(probe_samplers));
        probe_memory_stale = false;
    }
    if (!PROBE_MEMORY || PROBE_MEMORY->stopped) {
        meter_end(lane);
        return NULL;
    }
    if (probe_memory_stale) probe_memory_forget(PROBE_MEMORY);
    probe_memory_stale = false;
    return lane;
}

static struct meter_tally *
probe_site_tally(struct meter_lane *lane, const struct meter_node *place, VALUE obj)
{
    const bool plain = !RB_TYPE_P(obj, T_IMEMO) && !RB_TYPE_P(obj, T_ICLASS) &&
                       !RB_TYPE_P(obj, T_CLASS) && !RB_TYPE_P(obj, T_MODULE) && RBASIC_CLASS(obj);
    const uint64_t key = plain ? probe_meter_mix_class((uintptr_t)place, RBASIC_CLASS(obj)) : 0;
    struct meter_tally *tally = key ? meter_recall(lane, key) : NULL;

    if (!tally) {
        struct probe_text klass;

        probe_text_class_of(&klass, obj);
        tally = meter_tally_at(lane, place, "", klass.ptr, "");
        if (key) meter_remember(lane, key, tally);
    }
    return tally;
}

METER_APART void
probe_meter_sample(struct meter_sampler *sampler, VALUE obj)
{
    const int saved_errno = errno;

    PROBE_MEMORY_LOCK();
    struct meter_lane *const lane = probe_memory_begin();
    if (lane) {
        const struct meter_node *const place = probe_meter_here(lane, GET_EC());
        struct meter_entry *const sample = meter_sample(
            &PROBE_MEMORY->samples, sampler, (const void *)obj, probe_site_tally(lane, place, obj),
            meter_draw(sampler), METER_YOUNG, rb_gc_obj_slot_size(obj));

        if (sample) sample->place = place;
        meter_end(lane);
    }
    PROBE_MEMORY_UNLOCK();
    errno = saved_errno;
}

METER_INLINE void
probe_meter_new_object(VALUE obj)
{
    struct meter_sampler *const sampler = &probe_samplers[PROBE_SAMPLER_INDEX()].sampler;

    if (!meter_skips(sampler)) probe_meter_sample(sampler, obj);
}

/* Anything may call malloc(): with a Ractor's lock, it would be a deadlock to take the VM's. */
static struct meter_lane *
probe_memory_begin_in_malloc(void)
{
    const bool safe = meter.job == METER_MEMORY && !rb_multi_ractor_p() &&
                      ruby_thread_has_gvl_p() && GET_RACTOR()->threads.running_ec == GET_EC() &&
                      !rb_during_gc();

    return safe ? probe_memory_begin() : NULL;
}

static void
probe_meter_growing(void)
{
    const int saved_errno = errno;
    struct meter_lane *const lane = probe_memory_begin_in_malloc();

    if (lane) {
        PROBE_MEMORY->growing = probe_meter_here(lane, GET_EC());
        meter_end(lane);
    }
    errno = saved_errno;
}

/* Nothing tells when a buffer is freed.  Its note lasts until the address is used again. */
static void
probe_meter_grown(const void *buffer)
{
    struct meter_lane *const lane = probe_memory_begin_in_malloc();
    if (!lane) return;

    struct probe_memory *const memory = PROBE_MEMORY;
    struct meter_entry *const note = meter_entry_for(&memory->notes, buffer);
    if (note) {
        note->place = memory->growing;
        note->weight = (uint32_t)rb_gc_count();
    }
    memory->unnoted |= !note;
    meter_end(lane);
}

static bool
probe_container_p(VALUE obj)
{
    return RB_TYPE_P(obj, T_STRING) || RB_TYPE_P(obj, T_ARRAY) || RB_TYPE_P(obj, T_HASH);
}

/* The size of a container's buffer, if that is its own and large; otherwise 0. */
static size_t
probe_large_bytes(VALUE obj)
{
    const size_t bytes = RB_TYPE_P(obj, T_STRING)  ? rb_str_memsize(obj)
                         : RB_TYPE_P(obj, T_ARRAY) ? rb_ary_memsize(obj)
                         : RB_TYPE_P(obj, T_HASH) && RHASH_ST_TABLE_P(obj)
                             ? st_memsize(RHASH_ST_TABLE(obj)) - sizeof(st_table)
                             : 0;

    /* Of a hash's two buffers, only the entries are looked for among the notes. */
    return bytes >= (RB_TYPE_P(obj, T_HASH) ? 3 * VM_PROBE_LARGE / 2 : VM_PROBE_LARGE) ? bytes : 0;
}

static const struct meter_entry *
probe_note_of(const struct probe_memory *memory, VALUE large)
{
    return meter_find(&memory->notes, RB_TYPE_P(large, T_STRING) ? RSTRING(large)->as.heap.ptr
                                      : RB_TYPE_P(large, T_ARRAY)
                                          ? (const void *)RARRAY(large)->as.heap.ptr
                                          : RHASH_ST_TABLE(large)->entries);
}

/*
 * One large buffer times a sample's weight would swamp all else, so it is left to the census.  A
 * sample that stands for itself alone and was born large keeps it, and then needs no census.
 */
static size_t
probe_sample_bytes(const struct probe_memory *memory, struct meter_entry *sample)
{
    const VALUE obj = (VALUE)sample->address;
    const size_t large = probe_large_bytes(obj);

    if (large && sample->weight == 1 && !(sample->flags & PROBE_COUNTED) &&
        memory->samples.count < METER_MOST_ENTRIES / 4) {
        const struct meter_entry *const note = probe_note_of(memory, obj);

        if (note && note->place == sample->place) sample->flags |= METER_KEPT;
    }
    return probe_object_bytes(obj) - (sample->flags & METER_KEPT ? 0 : large);
}

static void
probe_sample_revise(const struct probe_memory *memory, struct meter_entry *sample)
{
    meter_revise(sample, sample->age >= PROBE_LIVE_AGE ? METER_LIVE : METER_YOUNG,
                 probe_sample_bytes(memory, sample));
}

static void
probe_sample_bury(struct probe_memory *memory, struct meter_entry *sample)
{
    meter_bury(&memory->samples, sample,
               sample->flags & PROBE_COUNTED ? 0 : probe_object_bytes((VALUE)sample->address));
}

static void
probe_count_collections(struct meter_lane *lane, const struct probe_memory *memory)
{
    struct meter_tally *const tally =
        meter_tally_at(lane, meter_root(lane, "(garbage collection)"), "", "", "");

    if (!tally) return;
    METER_MEMORY_COUNT(tally, COLLECTIONS) = rb_gc_count() - memory->first_gc_count;
    METER_MEMORY_COUNT(tally, GC_NS) = rb_gc_total_time() - memory->first_gc_ns;
}

static struct meter_lane *
probe_memory_begin_in_gc(void)
{
    struct meter_lane *const lane = rb_vm_probe_events.at.memory ? probe_memory_begin() : NULL;

    probe_memory_stale = !lane;
    return lane;
}

static void
probe_meter_marked(bool major, int (*marked_p)(VALUE))
{
    struct meter_lane *const lane = probe_memory_begin_in_gc();
    if (!lane) return;

    struct probe_memory *const memory = PROBE_MEMORY;
    for (uint32_t at = memory->samples.count; at--;) {
        struct meter_entry *const sample = &memory->samples.entries[at];
        const VALUE obj = (VALUE)sample->address;

        if (!major && sample->flags & PROBE_OLD) continue;
        if (!marked_p(obj)) {
            probe_sample_bury(memory, sample);
            continue;
        }
        if (sample->age < PROBE_LIVE_AGE) sample->age++;
        sample->flags &= ~PROBE_OLD;
        if (sample->age == PROBE_LIVE_AGE && RB_OBJ_PROMOTED_RAW(obj)) sample->flags |= PROBE_OLD;
        probe_sample_revise(memory, sample);
    }
    for (uint32_t at = memory->sizes.count; at--;) {
        struct meter_entry *const size = &memory->sizes.entries[at];

        if (!marked_p((VALUE)size->address)) meter_remove(&memory->sizes, size);
    }
    memory->gc_count = rb_gc_count();
    probe_count_collections(lane, memory);
    meter_end(lane);
}

static void
probe_follow_moves(struct meter_table *table)
{
    for (struct meter_entry *entry = table->entries; entry < table->entries + table->count;
         entry++) {
        const void *const address = (const void *)rb_gc_location((VALUE)entry->address);

        if (address != entry->address) meter_readdress(table, entry, address);
    }
}

static void
probe_meter_moved(void)
{
    struct meter_lane *const lane = probe_memory_begin_in_gc();
    if (!lane) return;

    probe_follow_moves(&PROBE_MEMORY->samples);
    probe_follow_moves(&PROBE_MEMORY->sizes);
    probe_code_epoch++; /* A frame's key has the address of its class. */
    meter_end(lane);
}

static void probe_meter_teardown(void);
