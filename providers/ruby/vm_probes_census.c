/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_census.c - the walk of the heap for what has grown.
 *
 * Included from vm_probes.c.  Samples cannot show a string, array or hash that was there before the
 * tracer, and they show large ones badly.  So the large ones are measured at first, and again at
 * each census.
 */
#if VM_PROBE_HAS_JOBS && defined(VM_PROBE_METER)

#if RUBY_API_VERSION_CODE < 30200
#include "gc.h"
#endif

/* The last census of a process, beside the meter's own chores. */
#define PROBE_LAST_CENSUS 0x100

struct probe_census {
    struct meter_lane *lane;
    struct probe_memory *memory;
    struct meter_search search;
    bool searched;  /* to its end, so what it has not seen is garbage */
    bool collected; /* just now, so nothing is */
    void (*visit)(struct probe_census *census, VALUE obj);
};

static void probe_find_holders(struct probe_census *census);

/* By length, since capacity moves in jumps.  A hash has an entry and about a word of bins. */
static size_t
probe_filled_bytes(VALUE obj)
{
    return RB_TYPE_P(obj, T_STRING)  ? (size_t)RSTRING_LEN(obj)
           : RB_TYPE_P(obj, T_ARRAY) ? RARRAY_LEN(obj) * sizeof(VALUE)
                                     : RHASH_SIZE(obj) * 4 * sizeof(VALUE);
}

static int
probe_census_page(void *start, void *end, size_t stride, void *data)
{
    struct probe_census *const census = data;

    for (VALUE obj = (VALUE)start; obj < (VALUE)end; obj += stride) {
        if (probe_container_p(obj)) census->visit(census, obj);
    }
    return 0;
}

static VALUE
probe_census_pages(VALUE census)
{
    rb_objspace_each_objects(probe_census_page, (void *)census);
    return Qnil;
}

/* Ruby makes a list of its pages first, and raises if it has no memory for that. */
static void
probe_census_walk(struct probe_census *census, void (*visit)(struct probe_census *, VALUE))
{
    rb_execution_context_t *const ec = GET_EC();
    const VALUE errinfo = ec->errinfo;
    int state = 0;

    census->visit = visit;
    rb_protect(probe_census_pages, (VALUE)census, &state);
    ec->errinfo = errinfo;
    if (state) meter_lose(METER_LOST_CENSUS);
}

static void
probe_keep_size(struct probe_memory *memory, VALUE obj, size_t bytes)
{
    struct meter_entry *const size = meter_entry_for(&memory->sizes, (const void *)obj);

    if (size && size->bytes < bytes) size->bytes = bytes;
    if (!size) meter_starve();
}

/* Those that are nearly large are kept too, so that a little growth is not taken for all of it. */
static void
probe_measure_first(struct probe_census *census, VALUE obj)
{
    const size_t bytes = probe_filled_bytes(obj);

    if ((bytes >= VM_PROBE_LARGE / 4 || probe_large_bytes(obj)) &&
        !meter_find(&census->memory->samples, (const void *)obj)) {
        probe_keep_size(census->memory, obj, bytes);
    }
}

/* To share its buffer, a string or array hands it to a new object.  That is no growth. */
static void
probe_follow_sharing(struct probe_memory *memory)
{
    for (uint32_t at = memory->sizes.count; at--;) {
        const VALUE obj = (VALUE)memory->sizes.entries[at].address;
        const size_t bytes = memory->sizes.entries[at].bytes;

        if (RB_TYPE_P(obj, T_STRING) && FL_ALL_RAW(obj, RSTRING_NOEMBED | ELTS_SHARED)) {
            probe_keep_size(memory, RSTRING(obj)->as.heap.aux.shared, bytes);
        }
        else if (RB_TYPE_P(obj, T_ARRAY) && !FL_TEST_RAW(obj, RARRAY_EMBED_FLAG) &&
                 FL_TEST_RAW(obj, ELTS_SHARED)) {
            /* The new owner's length is the whole capacity. */
            const VALUE owner = RARRAY(obj)->as.heap.aux.shared_root;
            const size_t filled = probe_filled_bytes(obj), whole = probe_filled_bytes(owner);

            probe_keep_size(memory, owner, bytes + (whole > filled ? whole - filled : 0));
        }
    }
}

/* The bytes that obj has gained, and that no sample stands for. */
static size_t
probe_growth(const struct probe_memory *memory, VALUE obj)
{
    const size_t large = probe_large_bytes(obj);
    if (!large) return 0;

    const struct meter_entry *const sample = meter_find(&memory->samples, (const void *)obj);
    if (sample && sample->flags & METER_KEPT) return 0;

    const struct meter_entry *const size = meter_find(&memory->sizes, (const void *)obj);
    if (size) {
        const size_t filled = probe_filled_bytes(obj);

        return filled > size->bytes ? filled - size->bytes : 0;
    }
    return probe_note_of(memory, obj) || memory->unnoted || rb_multi_ractor_p() ? large : 0;
}

static bool
probe_growth_live_p(const struct probe_census *census, VALUE obj, const struct meter_entry *sample,
                    const struct meter_entry *note)
{
    if (census->searched) return meter_has_seen(&census->search, (const void *)obj);
    if (sample) return sample->age >= PROBE_LIVE_AGE;
    return census->collected || RB_OBJ_PROMOTED_RAW(obj) ||
           meter_find(&census->memory->sizes, (const void *)obj) ||
           (note && (uint32_t)rb_gc_count() - note->weight >= PROBE_LIVE_AGE);
}

static void
probe_measure_growth(struct probe_census *census, VALUE obj)
{
    struct probe_memory *const memory = census->memory;
    const size_t bytes = probe_growth(memory, obj);
    if (!bytes) return;

    struct meter_entry *const sample = meter_find(&memory->samples, (const void *)obj);
    const struct meter_entry *const note = probe_note_of(memory, obj);
    const struct meter_entry *const source = note ? note : sample;
    struct probe_text klass;

    probe_text_class_of(&klass, obj);
    if (sample) sample->flags |= PROBE_COUNTED;

    struct meter_tally *const tally = meter_count_growth(
        census->lane, &memory->findings, source ? source->place : NULL, klass.ptr, 0,
        probe_growth_live_p(census, obj, sample, note) ? bytes : 0);
    if (!tally) return;

    /* What is too young to be called live was allocated all the same. */
    const uint64_t allocated = meter_find(&memory->findings, tally)->bytes += bytes;
    if (METER_MEMORY_COUNT(tally, ALLOCATED_BYTES) < allocated) {
        METER_MEMORY_COUNT(tally, ALLOCATED_BYTES) = allocated;
    }
}

static void
probe_take_census(struct probe_census *census)
{
    struct probe_memory *const memory = census->memory;
    struct meter_table *const samples = &memory->samples;

    meter_retract(&memory->findings);
    probe_follow_sharing(memory);
    for (uint32_t at = 0; at < samples->count; at++) {
        if (census->collected) samples->entries[at].age = PROBE_LIVE_AGE;
        probe_sample_revise(memory, &samples->entries[at]);
    }
    if (meter.ticket.flags & METER_HOLDERS) {
        meter_search_begin(&census->search);
        probe_find_holders(census);
        census->searched = !census->search.failed;
    }
    probe_census_walk(census, probe_measure_growth);
    for (uint32_t at = census->searched ? samples->count : 0; at--;) {
        if (!meter_has_seen(&census->search, samples->entries[at].address)) {
            probe_sample_bury(memory, &samples->entries[at]);
        }
    }
    meter_search_end(&census->search);
    probe_count_collections(census->lane, memory);
}

/* A collection that is under way is finished first, so that the heap holds nothing half swept. */
static void
probe_memory_chores(rb_execution_context_t *ec, unsigned chores)
{
    struct probe_census census = {0};
    const size_t gc_count = rb_gc_count();

    if (!GET_VM()->running) return;
    if (chores & METER_CENSUS && meter.ticket.flags & METER_COLLECT) {
        rb_gc();
        census.collected = rb_gc_count() != gc_count;
    }

    RB_VM_LOCK_ENTER();
    const bool was_disabled = RTEST(rb_gc_disable());
    rb_vm_barrier();
    if ((census.lane = probe_memory_begin())) {
        census.memory = PROBE_MEMORY;
        /* A collector that was loaded from a library has no hooks. */
        if (census.memory->gc_count != rb_gc_count()) probe_memory_forget(census.memory);
        if (chores & METER_GREETING) probe_census_walk(&census, probe_measure_first);
        if (chores & METER_CENSUS) {
            probe_take_census(&census);
            census.memory->stopped = chores & PROBE_LAST_CENSUS;
            meter_reply(census.memory->stopped);
        }
        meter_end(census.lane);
    }
    if (!was_disabled) rb_gc_enable();
    RB_VM_LOCK_LEAVE();
}

static void
probe_meter_teardown(void)
{
    if (!rb_vm_probe_events.at.memory) return;

    const int saved_errno = errno;
    const unsigned chores = meter.job == METER_MEMORY ? meter_take_chores(GET_VM()) : 0;
    if (meter.job == METER_MEMORY) {
        probe_memory_chores(GET_EC(), chores | METER_CENSUS | PROBE_LAST_CENSUS);
    }
    errno = saved_errno;
}

#endif
