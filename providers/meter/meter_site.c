/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_site.c - counts at a whole stack, for events that are not calls.
 *
 * Included from meter.c.  The interpreter walks its stack from the outermost
 * frame, with a meter_step() for each, and then asks for a tally there.
 */

/* Of a deeper stack, only so many of the innermost frames are taken. */
#define METER_DEEPEST 512

#define METER_TALLY_WEIGHT                                                     \
  (sizeof(struct meter_tally) / sizeof(struct meter_node) + 1)

/* Gives the meter_name() of a frame's function, and the line it has reached. */
typedef const char *meter_locator(struct meter_lane *lane, const void *frame,
                                  int32_t *line);

METER_APART struct meter_node *
meter_step_slowly(struct meter_lane *lane, const struct meter_node *caller,
                  uint64_t edge, meter_locator *locator, const void *frame)
{
    const int saved_errno = errno;
    int32_t line = 0;
    const char *const name = locator(lane, frame, &line);
    struct meter_node *const node = meter_callee(lane, caller, name, line);

    meter_remember(lane, edge, node);
    errno = saved_errno;
    return node;
}

/* KEY stands for the frame's function and line.  The outermost frame's CALLER
 * is the lane's root. */

METER_INLINE struct meter_node *
meter_step(struct meter_lane *lane, const struct meter_node *caller,
           uint64_t key, meter_locator *locator, const void *frame)
{
    const uint64_t edge = meter_fold(key, (uintptr_t)caller);
    struct meter_node *const node =
        (struct meter_node *)meter_recall(lane, edge);

    return METER_LIKELY(node)
               ? node
               : meter_step_slowly(lane, caller, edge, locator, frame);
}

/* An outermost frame that stands for no function. */

METER_APART struct meter_node *
meter_root(struct meter_lane *lane, const char *title)
{
    return meter_tally(lane,
                       meter_name(lane, METER_NO_FUNCTION, 0, title, "", ""));
}

static struct meter_tally *
meter_new_tally(struct meter_tables *tables, uint32_t parent, uint32_t name)
{
    struct meter_tally *const tally = (struct meter_tally *)meter_new_record(
        tables, METER_TALLIES, sizeof(*tally));

    if (tally) {
        tally->parent = parent;
        METER_STORE(tally->name, name);
        METER_ADD(meter.state->node_count, METER_TALLY_WEIGHT);
    }
    return tally;
}

static struct meter_tally *
meter_tally_under(struct meter_lane *lane, uint32_t parent, const char *name,
                  uint64_t limit)
{
    struct meter_map *const known = &lane->tables.known;
    const uint64_t key = meter_mix(meter_mix(1, (uintptr_t)name), parent);
    struct meter_tally *tally = (struct meter_tally *)meter_get(known, key);

    if (tally || name == meter_no_name
        || METER_LOAD(meter.state->node_count) >= limit
        || !meter_map_reserve(known))
        return tally;
    tally = meter_new_tally(&lane->tables, parent, meter_offset(name));
    if (tally)
        meter_put(known, key, tally);
    return tally;
}

/* A program can make up subjects without end, so they are the first to go when
 * room runs short.  The result is NULL only if there is no memory at all. */

METER_APART struct meter_tally *
meter_tally_at(struct meter_lane *lane, const struct meter_node *place,
               const char *kind, const char *klass, const char *subject)
{
    struct meter_tables *const tables = &lane->tables;
    const uint32_t parent =
        place == tables->root ? (uint32_t)METER_ROOT : meter_offset(place);
    const uint32_t nodes = meter.ticket.nodes;
    struct meter_tally *tally = meter_tally_under(
        lane, parent, meter_name(lane, 0, 0, subject, klass, kind),
        *subject ? nodes - nodes / 4 : nodes);

    if (!tally && *subject)
        tally = meter_tally_under(
            lane, parent, meter_name(lane, 0, 0, "(other)", klass, kind),
            nodes);
    if (!tally && !tables->other_tally)
        tables->other_tally = meter_new_tally(tables, METER_ROOT, METER_OTHER);
    if (!tally && !tables->other_tally)
        meter_lose(METER_LOST_ROOM);
    return tally ? tally : tables->other_tally;
}
