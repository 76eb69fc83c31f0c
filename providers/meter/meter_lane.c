/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_lane.c - giving each owner its lane, for the length of an event.
 *
 * Included from meter.c.  The lanes are a hash table that is read without the
 * lock.
 */

#define METER_HOME(owner)                                                      \
  ((uint32_t)((uint32_t)((owner) >> 4) * 0x9e3779b1U)                          \
   / (0x100000000 / METER_LANES))

METER_INLINE void
meter_end(struct meter_lane *lane)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    lane->busy = 0;
}

/* Marks the lane busy, and only then looks at its lease. */

METER_INLINE uint32_t
meter_occupy(struct meter_lane *lane)
{
    lane->busy = 1;
    __asm__ __volatile__("" : : : "memory");
    return *lane->lease & METER_LEASE_DOUBTFUL;
}

/* meter_begin(), if that takes nothing but a few loads; otherwise NULL. */

METER_INLINE struct meter_lane *
meter_try_begin(const void *owner, unsigned job)
{
    const uintptr_t wanted = METER_OWNER(owner, job);
    struct meter_lane *lane = METER_LOAD(meter_likely_lane);

    if (METER_UNLIKELY(lane->quick_owner != wanted)) {
        if (lane == &meter_no_lane)
            return NULL;
        lane = &meter.state->lanes[METER_HOME(wanted)];
        if (lane->quick_owner != wanted)
            return NULL;
    }
    if (METER_UNLIKELY(lane->busy))
        return NULL;
    if (METER_UNLIKELY(meter_occupy(lane))) {
        meter_end(lane);
        return NULL;
    }
    return lane;
}

/* The owner's lane; or with OR_VACANT, the first that it could have. */

static struct meter_lane *
meter_find_lane(uintptr_t wanted, int or_vacant)
{
    struct meter_state *const state = METER_LOAD(meter.state);
    int i;

    for (i = 0; state && i < METER_LANES; i++) {
        struct meter_lane *const lane =
            &state->lanes[(METER_HOME(wanted) + i) % METER_LANES];
        const uintptr_t owner = METER_LOAD(lane->owner);

        if (owner == wanted || (or_vacant && owner <= METER_VACATED))
            return lane;
        if (!owner)
            break;
    }
    return NULL;
}

static int
meter_new_tables(struct meter_tables *tables)
{
    struct meter_state *const state = meter.state;

    if (state->spare_tables) {
        *tables = *state->spare_tables;
        state->spare_tables = tables->next_spare;
        return 1;
    }
    memset(tables, 0, sizeof(*tables));
    tables->root = (struct meter_node *)meter_allocate(sizeof(*tables->root));
    tables->home = (struct meter_tables *)meter_allocate(sizeof(*tables));
    return tables->root && tables->home && meter_map_grow(&tables->shortcuts)
           && meter_map_grow(&tables->known) && meter_map_grow(&tables->stacks)
           && (tables->other =
                   meter_new_node(tables, METER_ROOT, METER_OTHER, 0));
}

/* The lock is held. */

static struct meter_lane *
meter_claim_lane(uintptr_t wanted)
{
    struct meter_lane *lane = meter_find_lane(wanted, 0);

    if (lane)
        return lane;
    lane = meter_find_lane(wanted, 1);
    if (!lane || !meter_new_tables(&lane->tables)) {
        meter_lose(METER_LOST_ROOM);
        return NULL;
    }
    lane->stack = NULL;
    lane->stack_id = lane->hints[0] = lane->hints[1] = NULL;
    lane->top = &meter_no_frame;
    lane->lease = &meter.pool->lease;
    meter_set_owner(lane, wanted);
    if (meter_likely_lane->owner <= METER_VACATED)
        METER_STORE(meter_likely_lane, lane);
    return lane;
}

/* Whether an event of this job may count.  If not, meter_begin() is NULL. */

METER_INLINE int
meter_wants(unsigned job)
{
    return !(METER_LOAD(meter.job) & ~job) || meter_has_mail();
}

/* Returns NULL if the event is not to be counted. */

METER_APART struct meter_lane *
meter_begin(const void *owner, unsigned job)
{
    const uintptr_t wanted = METER_OWNER(owner, job);
    struct meter_lane *lane = meter_find_lane(wanted, 0);
    int saved_errno;

    if (lane && lane->busy) {
        meter_lose(METER_LOST_INTERRUPTED);
        return NULL;
    }
    if (lane) {
        const uint32_t doubts = meter_occupy(lane);

        if (!doubts
            || (doubts == METER_LEASE_PENDING && !meter_has_mail()
                && meter_nanoseconds() < meter.deadline))
            return lane;
        meter_end(lane);
        lane = NULL;
    }

    saved_errno = errno;
    if (meter_prepare()) {
        meter_attend(METER_RUNG, owner);
        if (meter.job == job && !(meter.pool->lease & METER_LEASE_OVER)
            && (lane = meter_claim_lane(wanted)))
            meter_occupy(lane);
        meter_unlock();
    }
    errno = saved_errno;
    return lane;
}

METER_INLINE int
meter_is_timing(void)
{
    return METER_LOAD(meter.job) == METER_CALLS
           && meter.ticket.flags & METER_TIMED;
}

/* From now on, meter_adopt_thread() bills no earlier time. */

static void
meter_settle_debts(void)
{
    if (meter_is_timing())
        METER_STORE(meter.state->since, meter_now());
}

/* A signal handler has jumped out of an event, and may have left the lane's
 * tables half changed.  So they are not used again. */

METER_APART void
meter_recover(const void *owner, unsigned job)
{
    struct meter_lane *const lane = meter_find_lane(METER_OWNER(owner, job), 0);

    if (meter.state && METER_LOAD(meter.state->lock) == METER_SELF)
        meter_unlock();
    if (lane && lane->busy) {
        meter_lose(METER_LOST_INTERRUPTED);
        if (lane->stack && lane->stack->clock)
            lane->stack->clock->node = 0;
        meter_settle_debts();
        meter_set_owner(lane, METER_VACATED);
        meter_end(lane);
    }
}
