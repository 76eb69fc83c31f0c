/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_memory.c - the private arena and the shared slice, which start small.
 *
 * Included from meter.c.  Lanes call all this side by side, with no lock.  The
 * only system calls are anonymous mmap(), munmap() and mremap().
 */

#define METER_FIRST_EXTENT ((uint64_t)4 * METER_GRAIN)
#define METER_LARGE_TABLE  (METER_FIRST_EXTENT / 2)
#define METER_ARENA_SIZE   (METER_SCALE(meter.ticket.nodes) * 256)

/* Under a limit, the meter takes at most one part in this many of the rest. */
#define METER_MODESTY 16

#define METER_MREMAP_MAYMOVE 1 /* declared only for _GNU_SOURCE */

static char *
meter_map_anonymous(size_t size, int protection)
{
    void *const memory =
        mmap(NULL, size, protection,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory != MAP_FAILED)
        return (char *)memory;
    if (errno == EAGAIN)
        errno = ENOLCK;
    return NULL;
}

/* Whether the meter may have TOTAL bytes.  A limit can be set at any time, and
 * asking would take another system call, so this tries the address space. */

static int
meter_affords(uint64_t total)
{
    char *const room = meter_map_anonymous(total * METER_MODESTY, PROT_NONE);

    if (room)
        munmap(room, total * METER_MODESTY);
    return room != NULL;
}

/* Maps what comes DISTANCE bytes after FROM in the same file, with no
 * descriptor: from an old size of 0, mremap() makes a second mapping.  That has
 * to span the distance, so where address space is short it goes in steps. */

static char *
meter_map_beyond(char *from, uint64_t distance, uint64_t size)
{
    char *stone = NULL;
    uint64_t step = distance;

    while (step && distance) {
        const uint64_t length = step + (step == distance ? size : METER_GRAIN);
        void *const span = (void *)syscall(SYS_mremap, stone ? stone : from, 0L,
                                           length, (long)METER_MREMAP_MAYMOVE);

        if (span == MAP_FAILED) {
            step = step / 2 / METER_GRAIN * METER_GRAIN;
            continue;
        }
        if (stone)
            munmap(stone, METER_GRAIN);
        munmap(span, step);
        stone = (char *)span + step;
        distance -= step;
        if (step > distance)
            step = distance;
    }
    if (distance && stone)
        munmap(stone, METER_GRAIN);
    return distance ? NULL : stone;
}

/* Lists a mapping, so that it can be given back when the tracer goes, and in a
 * child.  If the list is full, that is done at once. */

static char *
meter_keep(char *start, size_t size)
{
    int i;

    for (i = 0; start && i < METER_MAPPINGS; i++) {
        size_t none = 0;

        if (METER_SWAP(meter.mappings[i].size, none, size)) {
            METER_STORE(meter.mappings[i].start, start);
            METER_ADD(meter.state->mapped, size);
            return start;
        }
    }
    if (start)
        munmap(start, size);
    return NULL;
}

/* Gives back that mapping, or with NULL all of them.  Each is forgotten first,
 * since another thread may fork at any moment. */

static void
meter_give_back(const void *which)
{
    int i;

    for (i = 0; i < METER_MAPPINGS; i++) {
        struct meter_mapping *const mapping = &meter.mappings[i];
        char *const start = METER_LOAD(mapping->start);

        if (start && (!which || which == start)) {
            METER_STORE(mapping->start, NULL);
            munmap(start, mapping->size);
            METER_ADD(meter.state->mapped, -mapping->size);
            METER_STORE(mapping->size, 0);
            /* Another thread may have been given that address by now. */
            if (which)
                return;
        }
    }
}

static void
meter_starve(void)
{
    if (!__atomic_exchange_n(&meter.state->starved, 1, __ATOMIC_RELAXED))
        meter_lose(METER_LOST_MEMORY);
}

/* More private memory; or more of the slice, after a mapping that ENDS there.
 */

static char *
meter_grow(char *ends, uint64_t size)
{
    const uint64_t total = METER_LOAD(meter.state->mapped) + size;
    const int saved_errno = errno;
    char *start = NULL;

    if (!METER_LOAD(meter.state->starved) && total <= meter.allowance
        && meter_affords(total))
        start = meter_keep(
            ends ? meter_map_beyond(ends - METER_GRAIN, METER_GRAIN, size)
                 : meter_map_anonymous(size, PROT_READ | PROT_WRITE),
            size);
    if (!start)
        meter_starve();
    errno = saved_errno;
    return start;
}

#define METER_EXTENT_START(i) ((i) ? METER_FIRST_EXTENT << ((i)-1) : 0)

static uint64_t
meter_extent_size(const struct meter_heap *heap, int i)
{
    const uint64_t end = METER_EXTENT_START(i + 1);

    return (end < heap->limit ? end : heap->limit) - METER_EXTENT_START(i);
}

static int
meter_extent_of(uint64_t at)
{
    return at < METER_FIRST_EXTENT
               ? 0
               : 64 - __builtin_clzl(at / METER_FIRST_EXTENT);
}

/* The address of an offset below the limit, if the heap can grow that far. */

static char *
meter_reach(struct meter_heap *heap, uint64_t at)
{
    const int last = meter_extent_of(at);
    int i;

    for (i = 1; !METER_LOAD(heap->extents[last]) && i <= last; i++) {
        char *none = NULL, *extent;

        if (METER_LOAD(heap->extents[i]))
            continue;
        extent = meter_grow(heap == &meter.state->slice
                                ? heap->extents[i - 1]
                                      + meter_extent_size(heap, i - 1)
                                : NULL,
                            meter_extent_size(heap, i));
        if (!extent)
            return NULL;
        if (!METER_SWAP(heap->extents[i], none, extent))
            meter_give_back(extent);
    }
    return heap->extents[last] + (at - METER_EXTENT_START(last));
}

/* Zeroed, and on cache lines of its own.  No address is given out twice. */

static void *
meter_allocate(size_t size)
{
    struct meter_state *const state = meter.state;
    const uint64_t rounded = (size + 63) & ~(uint64_t)63;
    uint64_t used = METER_LOAD(state->arena_used), at;
    char *start;

    do {
        const int extent = meter_extent_of(used + rounded - 1);

        at = used < METER_EXTENT_START(extent) ? METER_EXTENT_START(extent)
                                               : used;
        if (at + rounded + METER_LOAD(state->table_bytes) > METER_ARENA_SIZE
            || !(start = meter_reach(&state->arena, at)))
            return NULL;
    } while (!METER_SWAP(state->arena_used, used, at + rounded));
    return start;
}

/* A large table has a mapping to itself, which goes when it is outgrown. */

static void *
meter_allocate_table(size_t size)
{
    struct meter_state *const state = meter.state;
    char *start;

    if (size < METER_LARGE_TABLE)
        return meter_allocate(size);
    if (METER_LOAD(state->arena_used) + METER_LOAD(state->table_bytes) + size
            > METER_ARENA_SIZE
        || !(start = meter_grow(NULL, size)))
        return NULL;
    METER_ADD(state->table_bytes, size);
    return start;
}

static void
meter_free_table(const void *start, size_t size)
{
    if (size >= METER_LARGE_TABLE) {
        meter_give_back(start);
        METER_ADD(meter.state->table_bytes, -size);
    }
}

/* The tracer could have changed the header's size, so the result is checked. */

static void *
meter_take_block(void)
{
    struct meter_heap *const slice = &meter.state->slice;
    uint64_t at = METER_LOAD(meter.header->size);

    do {
        if (at >= slice->limit
            && slice->limit < METER_MOST_SLICE(meter.ticket.nodes))
            meter_starve();
        if (at < METER_GRAIN || at >= slice->limit || at % METER_BLOCK_SIZE
            || !meter_reach(slice, at))
            return NULL;
    } while (!METER_SWAP(meter.header->size, at, at + METER_BLOCK_SIZE));
    return meter_reach(slice, at);
}

/* Where a record is in the slice. */

static uint32_t
meter_offset(const void *record)
{
    const struct meter_heap *const slice = &meter.state->slice;
    int i = 0;

    while ((uintptr_t)record - (uintptr_t)slice->extents[i]
           >= meter_extent_size(slice, i))
        i++;
    return (uint32_t)(METER_EXTENT_START(i)
                      + (uint64_t)((const char *)record - slice->extents[i]));
}
