/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_holders.c - the search for what keeps objects alive.
 *
 * Included from meter.c.  The search is breadth first, so an object goes to the
 * holder that has the shortest path to it.  The interpreter does this:
 *
 *   meter_search_begin(&search);
 *   meter_visit(&search, root, meter_holder(&search, 0, ...));  for each root
 *   while (meter_search_next(&search)) {
 *       meter_retain(&search, ...);      if search.current has been counted
 *       meter_visit(&search, child, search.current.holder);     for each child
 *   }
 *   meter_name_holders(...);
 *   meter_search_end(&search);
 *
 * Roots that should lose to all others are added once the loop has ended, and
 * the loop is run again.  The memory is mapped for one search only.
 */

struct meter_vector {
    char *start;
    size_t used, size;
};

struct meter_visit {
    const void *address;
    uint32_t parent; /* visits are counted from 1; a root has 0 */
    uint32_t holder;
};

/* A step of a path, such as a variable.  It gets its text only if it holds
 * something, from the kind, owner and name, which are the interpreter's. */
struct meter_holder {
    uint32_t parent;      /* holders are counted from 1; a root has 0 */
    uint16_t depth, kind; /* a root's depth is 0 */
    uintptr_t owner, name;
    uint64_t objects, bytes;
};

/* What has been seen is a bit for each 8 bytes, in a bitmap for each region of
 * the address space that has any. */
#define METER_REGION      65536
#define METER_BITMAP_SIZE (METER_REGION / 8 / 8)

struct meter_region {
    uintptr_t number; /* counted from 1 */
    size_t bitmap;
};

struct meter_search {
    struct meter_vector visits, holders, bitmaps;
    struct meter_vector regions; /* a hash table */
    struct meter_visit current;
    uint32_t done; /* the number of the current visit */
    int failed;    /* for lack of memory: what was not seen may yet be held */
};

#define METER_VISIT(search, number)                                            \
  ((struct meter_visit *)(void *)(search)->visits.start + ((number)-1))
#define METER_HOLDER(search, number)                                           \
  ((struct meter_holder *)(void *)(search)->holders.start + ((number)-1))

/* Room for SIZE more bytes, which are zeros; or NULL.  The vector may move. */

METER_APART void *
meter_extend(struct meter_vector *vector, size_t size)
{
    if (vector->used + size > vector->size) {
        const int saved_errno = errno;
        size_t wanted = vector->size ? vector->size : METER_GRAIN;
        void *start = NULL;

        while (wanted < vector->used + size)
            wanted *= 2;
        if (wanted <= meter.allowance && wanted <= UINT32_MAX
            && meter_affords(wanted))
            start =
                vector->start
                    ? (void *)syscall(SYS_mremap, vector->start, vector->size,
                                      wanted, (long)METER_MREMAP_MAYMOVE)
                    : meter_map_anonymous(wanted, PROT_READ | PROT_WRITE);
        errno = saved_errno;
        if (!start || start == MAP_FAILED)
            return NULL;
        vector->start = (char *)start;
        vector->size = wanted;
    }
    vector->used += size;
    return vector->start + vector->used - size;
}

METER_APART void
meter_discard(struct meter_vector *vector)
{
    if (vector->start)
        munmap(vector->start, vector->size);
    memset(vector, 0, sizeof(*vector));
}

/* The region's slot, or the empty one where it would go. */

METER_INLINE struct meter_region *
meter_region(const struct meter_vector *regions, uintptr_t number)
{
    struct meter_region *const slots =
        (struct meter_region *)(void *)regions->start;
    const size_t mask = regions->used / sizeof(*slots) - 1;
    size_t at = meter_mix(0, number) & mask;

    while (slots[at].number && slots[at].number != number)
        at = (at + 1) & mask;
    return &slots[at];
}

METER_APART struct meter_region *
meter_add_region(struct meter_search *search, uintptr_t number)
{
    const size_t bitmap = search->bitmaps.used;
    const size_t slots = search->regions.used / sizeof(struct meter_region);
    struct meter_region *region;

    if (bitmap / METER_BITMAP_SIZE >= slots / 2) {
        struct meter_vector grown = { NULL, 0, 0 };
        size_t at;

        if (!meter_extend(&grown, 2 * search->regions.used))
            return NULL;
        region = (struct meter_region *)(void *)search->regions.start;
        for (at = 0; at < slots; at++) {
            if (region[at].number)
                *meter_region(&grown, region[at].number) = region[at];
        }
        meter_discard(&search->regions);
        search->regions = grown;
    }
    if (!meter_extend(&search->bitmaps, METER_BITMAP_SIZE))
        return NULL;
    region = meter_region(&search->regions, number);
    region->number = number;
    region->bitmap = bitmap;
    return region;
}

#define METER_REGION_OF(address) ((uintptr_t)(address) / METER_REGION + 1)
#define METER_SEEN_BIT(address)  (1 << (uintptr_t)(address) / 8 % 8)
#define METER_SEEN_BYTE(search, region, address)                               \
  ((unsigned char *)(search)                                                   \
       ->bitmaps                                                               \
       .start)[(region)->bitmap + (uintptr_t)(address) % METER_REGION / 64]

METER_INLINE int
meter_has_seen(const struct meter_search *search, const void *address)
{
    const struct meter_region *const region =
        search->regions.start
            ? meter_region(&search->regions, METER_REGION_OF(address))
            : NULL;

    return region && region->number
           && METER_SEEN_BYTE(search, region, address)
                  & METER_SEEN_BIT(address);
}

/* Marks an address as seen, so that no visit will go there.  Returns whether it
 * was new. */

METER_INLINE int
meter_see(struct meter_search *search, const void *address)
{
    const struct meter_region *region;

    if (search->failed)
        return 0;
    region = meter_region(&search->regions, METER_REGION_OF(address));
    if (!region->number)
        region = meter_add_region(search, METER_REGION_OF(address));
    search->failed = !region;
    if (!region
        || METER_SEEN_BYTE(search, region, address) & METER_SEEN_BIT(address))
        return 0;
    METER_SEEN_BYTE(search, region, address) |= METER_SEEN_BIT(address);
    return 1;
}

METER_APART void
meter_search_begin(struct meter_search *search)
{
    memset(search, 0, sizeof(*search));
    search->failed = !meter_extend(&search->regions, METER_GRAIN);
}

/* Queues an object whether or not it has been seen. */

METER_APART void
meter_queue(struct meter_search *search, const void *address, uint32_t holder)
{
    struct meter_visit *const visit =
        (struct meter_visit *)meter_extend(&search->visits, sizeof(*visit));

    search->failed |= !visit;
    if (visit) {
        visit->address = address;
        visit->parent = search->current.address ? search->done : 0;
        visit->holder = holder;
    }
}

/* Queues a root, or a child of the current object.  Returns whether it was new.
 */

METER_INLINE int
meter_visit(struct meter_search *search, const void *address, uint32_t holder)
{
    if (!meter_see(search, address))
        return 0;
    meter_queue(search, address, holder);
    return 1;
}

METER_INLINE int
meter_search_next(struct meter_search *search)
{
    const int goes_on =
        !search->failed
        && search->done < search->visits.used / sizeof(struct meter_visit);

    if (goes_on)
        search->current = *METER_VISIT(search, ++search->done);
    else
        search->current.address = NULL;
    return goes_on;
}

/* The number of a new holder.  If that is 0, the search has failed. */

METER_APART uint32_t
meter_holder(struct meter_search *search, uint32_t parent, unsigned kind,
             uintptr_t owner, uintptr_t name)
{
    struct meter_holder *const holder =
        (struct meter_holder *)meter_extend(&search->holders, sizeof(*holder));

    search->failed |= !holder;
    if (!holder)
        return 0;
    holder->parent = parent;
    holder->depth =
        (uint16_t)(parent ? METER_HOLDER(search, parent)->depth + 1 : 0);
    holder->kind = (uint16_t)kind;
    holder->owner = owner;
    holder->name = name;
    return (uint32_t)(search->holders.used / sizeof(*holder));
}

/* Charges the current object's holder. */

METER_INLINE void
meter_retain(struct meter_search *search, uint64_t objects, uint64_t bytes)
{
    if (search->current.holder) {
        METER_HOLDER(search, search->current.holder)->objects += objects;
        METER_HOLDER(search, search->current.holder)->bytes += bytes;
    }
}

/* Writes a holder's path, in at most METER_TEXT_MAX bytes with its NUL, and
 * returns its tally's kind: "" or "cycle". */
typedef const char *meter_speller(const struct meter_search *search,
                                  const struct meter_holder *holder, char *path,
                                  void *context);

/* The largest go first, in case there is no room for all. */

METER_APART void
meter_name_holders(struct meter_lane *lane, struct meter_table *findings,
                   struct meter_search *search, meter_speller *speller,
                   void *context)
{
    const size_t count = search->holders.used / sizeof(struct meter_holder);
    char path[METER_TEXT_MAX];
    int shift;
    size_t at;

    for (shift = 24; shift >= 0; shift -= 8) {
        for (at = 1; at <= count; at++) {
            struct meter_holder *const holder = METER_HOLDER(search, at);
            struct meter_tally *tally;
            const char *kind;

            if (!((holder->bytes | holder->objects) >> shift))
                continue;
            *path = '\0';
            kind = speller(search, holder, path, context);
            tally = meter_finding(lane, findings,
                                  meter_tally_at(lane,
                                                 meter_root(lane, "(holders)"),
                                                 kind, "", path));
            if (tally) {
                METER_MEMORY_COUNT(tally, RETAINED) += holder->objects;
                METER_MEMORY_COUNT(tally, RETAINED_BYTES) += holder->bytes;
            }
            holder->objects = holder->bytes = 0;
        }
    }
}

METER_APART void
meter_search_end(struct meter_search *search)
{
    if (search->failed)
        meter_lose(METER_LOST_CENSUS);
    meter_discard(&search->visits);
    meter_discard(&search->holders);
    meter_discard(&search->bitmaps);
    meter_discard(&search->regions);
}
