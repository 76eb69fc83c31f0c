/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_thread.c - the lives of threads, and their time outside any call.
 *
 * Included from meter.c.  The stack that a thread begins with has a shared node
 * below its frames, so that time costs the events nothing more.  Other stacks
 * have a private one, since their thread is in the call that resumed them.
 */

/* Makes the current stack a thread's own, if it is timed. */

static int
meter_own_stack(struct meter_lane *lane)
{
    struct meter_tables *const tables = &lane->tables;

    if (lane->clock && !tables->top_level)
        tables->top_level =
            meter_new_node(tables, METER_ROOT, METER_TOP_LEVEL, 0);
    if (!lane->clock || !tables->top_level)
        return 0;
    lane->stack->root.node = tables->top_level;
    lane->clock->node = (uintptr_t)lane->top->node;
    return 1;
}

/* The current stack is new, and is that of a thread that was there at the
 * joining.  It has had no event since, so it has been in its top frame. */

METER_APART void
meter_adopt_thread(struct meter_lane *lane)
{
    if (meter_own_stack(lane))
        lane->top->node->counts[METER_TICKS] +=
            lane->stack->born - METER_LOAD(meter.state->since);
}

/* A thread begins, on the stack of that id. */

METER_APART void
meter_begin_thread(const void *owner, const void *id, const void *thread)
{
    struct meter_lane *const lane =
        meter_wants(METER_CALLS) ? meter_begin(owner, METER_CALLS) : NULL;

    if (!lane)
        return;
    if (meter_switch(lane, id, thread) != METER_NO_STACK) {
        meter_restart(lane);
        meter_own_stack(lane);
        meter_park(lane, NULL);
    }
    meter_end(lane);
}

/* Bills the current stack for the last time, and makes it spare. */

static void
meter_close_stack(struct meter_lane *lane)
{
    struct meter_stack *const stack = lane->stack;

    meter_move(lane, &stack->root, 0);
    stack->root.node = lane->tables.root;
    meter_park(lane, stack->thread);
}

METER_APART void
meter_end_thread(const void *owner, const void *id, const void *thread)
{
    struct meter_lane *const lane =
        meter_is_timing() && meter_find_lane(METER_OWNER(owner, METER_CALLS), 0)
            ? meter_begin(owner, METER_CALLS)
            : NULL;

    if (!lane)
        return;
    if (meter_switch(lane, id, thread) != METER_NO_STACK)
        meter_close_stack(lane);
    meter_end(lane);
}

/* The owner is finished.  Its keys mean nothing to the next one. */

METER_APART void
meter_release(const void *owner)
{
    struct meter_lane *lane;

    if (!METER_LOAD(meter.job) || !meter_lock())
        return;
    lane = meter_find_lane(METER_OWNER(owner, meter.job), 0);
    if (lane && !lane->busy) {
        meter_set_owner(lane, METER_VACATED);
        if (lane->stack)
            meter_close_stack(lane);
        meter_map_clear(&lane->tables.shortcuts);
        lane->tables.next_spare = meter.state->spare_tables;
        *lane->tables.home = lane->tables;
        meter.state->spare_tables = lane->tables.home;
    }
    meter_unlock();
}

/* The tracer would otherwise bill threads until it notices the end. */

__attribute__((destructor)) static void
meter_finish(void)
{
    if (!meter_is_timing() || !meter_lock())
        return;
    if (meter.state->joined)
        METER_STORE(meter.header->ended, meter_now());
    meter_unlock();
}
