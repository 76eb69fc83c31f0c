/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_stack.c - the calls in progress, and their time.
 *
 * Included from meter.c.  The interpreter's own stack is the truth, and these
 * frames only follow it: whenever the two disagree, the interpreter drops the
 * frames that are gone and adopts those that are missing.
 */

METER_APART uint64_t
meter_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A call to the C library, even one not taken, would cost every event the
 * saving of registers. */
#ifdef __x86_64__
#  define meter_quick_now() __builtin_ia32_rdtsc()
#  define METER_QUICK_NOW_WILL_DO                                              \
    ((meter.ticket.flags & (METER_TIMED | METER_TSC)) != METER_TIMED)
#else
#  define meter_quick_now()       meter_nanoseconds()
#  define METER_QUICK_NOW_WILL_DO 1
#endif

static uint64_t
meter_now(void)
{
    return METER_QUICK_NOW_WILL_DO ? meter_quick_now() : meter_nanoseconds();
}

/* The C library keeps each thread's id, so this takes no system call. */

static uint32_t
meter_thread_id(void)
{
    clockid_t clock;

    return pthread_getcpuclockid(pthread_self(), &clock) == 0
               ? ~(uint32_t)clock >> 3
               : 0;
}

/* A thread's first call is never a quick one. */

static void
meter_see_thread(void)
{
    const uint32_t bit = meter_thread_id() % METER_THREAD_BITS;
    uint64_t *const word = &meter.header->threads[bit / 64];

    if (!(METER_LOAD(*word) >> bit % 64 & 1))
        __atomic_fetch_or(word, (uint64_t)1 << bit % 64, __ATOMIC_RELAXED);
}

/* Makes FRAME the top.  The time since the last change goes to the old top.
 * Here and below, QUICK means that the lane came from meter_try_begin(). */

METER_INLINE void
meter_move(struct meter_lane *lane, struct meter_frame *frame, int quick)
{
    const struct meter_frame *const before = lane->top;
    struct meter_clock *const clock = lane->clock;

    lane->top = frame;
    if (clock) {
        const uint64_t now = quick ? meter_quick_now() : meter_now();
        const uint64_t ticks = now - clock->since;

        clock->since = now;
        /* Or a crash, or a tracer on another core, could count it twice. */
        __atomic_thread_fence(__ATOMIC_RELEASE);
        clock->node = (uintptr_t)frame->node;
        before->node->counts[METER_TICKS] += ticks;
    }
}

METER_INLINE void
meter_push(struct meter_lane *lane, struct meter_node *node, const void *place,
           int32_t level, int adopted, int quick)
{
    struct meter_frame *const frame = lane->top->above;

    node->counts[METER_ENTRIES] += !adopted;
    frame->node = node;
    frame->level = level;
    frame->adopted = adopted;
    frame->place = place;
    meter_move(lane, frame, quick);
}

/* KEY stands for a function, and must change whenever its names do. */
#define METER_EDGE(lane, key) meter_fold(key, (uintptr_t)(lane)->top->node)

/* Counts a call that has been seen before from the same callers, or fails. */

METER_INLINE int
meter_quick_enter(struct meter_lane *lane, uint64_t key, const void *place,
                  int32_t level)
{
    struct meter_node *const node =
        (struct meter_node *)meter_recall(lane, METER_EDGE(lane, key));

    if (METER_UNLIKELY(!node || !lane->top->above))
        return 0;
    meter_push(lane, node, place, level, 0, 1);
    return 1;
}

/* Gives the meter_name() of a function. */
typedef const char *meter_namer(struct meter_lane *lane, const void *subject);

/* Fails if there is no room for a frame, nor then for any deeper one.  Whoever
 * adopts frames must stop there, or each event would walk the whole stack. */

METER_APART int
meter_enter(struct meter_lane *lane, uint64_t key, meter_namer *namer,
            const void *subject, const void *place, int32_t level, int adopted)
{
    const uint64_t edge = METER_EDGE(lane, key);
    struct meter_node *node = (struct meter_node *)meter_recall(lane, edge);
    struct meter_frame *const top = lane->top;

    if (!adopted)
        meter_see_thread();
    if (!node) {
        const char *name = (const char *)meter_recall(lane, key);

        if (!name) {
            const int saved_errno = errno;

            name = namer(lane, subject);
            errno = saved_errno;
            meter_remember(lane, key, (void *)(uintptr_t)name);
        }
        node = meter_callee(lane, top->node, name, 0);
        meter_remember(lane, edge, node);
    }
    if (!top->above) {
        struct meter_frame *const frame =
            (struct meter_frame *)meter_allocate(sizeof(*frame));

        if (!frame) {
            node->counts[METER_ENTRIES] += !adopted;
            meter_lose(METER_LOST_ROOM);
            return 0;
        }
        frame->below = top;
        top->above = frame;
    }
    meter_push(lane, node, place, level, adopted, 0);
    return 1;
}

METER_INLINE void
meter_quick_leave(struct meter_lane *lane)
{
    lane->top->node->counts[METER_RETURNS]++;
    meter_move(lane, lane->top->below, 1);
}

static void
meter_leave(struct meter_lane *lane)
{
    meter_see_thread();
    lane->top->node->counts[METER_RETURNS]++;
    meter_move(lane, lane->top->below, 0);
}

/* The top call has ended unseen. */

static void
meter_drop(struct meter_lane *lane)
{
    if (!lane->top->adopted)
        meter_lose(METER_LOST_RETURNS);
    meter_move(lane, lane->top->below, 0);
}

/* Empties the current stack, whose id has passed to a new fiber. */

METER_APART void
meter_restart(struct meter_lane *lane)
{
    lane->top = &lane->stack->root;
    if (lane->clock) {
        lane->clock->since = lane->stack->born = meter_now();
        METER_STORE(lane->clock->node, (uintptr_t)lane->top->node);
    }
}

static struct meter_stack *
meter_new_stack(struct meter_tables *tables)
{
    struct meter_stack *stack = tables->spare_stacks;

    if (stack) {
        tables->spare_stacks = stack->next_spare;
        return stack;
    }
    stack = (struct meter_stack *)meter_allocate(sizeof(*stack));
    if (!stack)
        return NULL;
    stack->root.node = tables->root;
    stack->root.level = -1;
    if (meter.ticket.flags & METER_TIMED) {
        METER_STORE(meter.header->started, 0);
        if (METER_ADD(meter.state->clock_count, 1) < METER_MOST_CLOCKS)
            stack->clock = (struct meter_clock *)meter_new_record(
                tables, METER_CLOCKS, sizeof(*stack->clock));
        if (!stack->clock)
            meter_lose(METER_LOST_ROOM);
    }
    return stack;
}

/* Leaves the current stack for one of THREAD.  An empty one is kept only for
 * its time at top level.  A suspended fiber's time is not shown until it
 * resumes.
 */

static void
meter_park(struct meter_lane *lane, const void *thread)
{
    struct meter_stack *const stack = lane->stack;

    if (!stack)
        return;
    stack->top = lane->top;
    if (stack->clock && stack->thread == thread)
        stack->clock->node = 0;
    if (stack->top->node == lane->tables.root) {
        stack->id = NULL;
        stack->next_spare = lane->tables.spare_stacks;
        lane->tables.spare_stacks = stack;
    }
    lane->stack = NULL;
    lane->stack_id = NULL;
    lane->top = &meter_no_frame;
}

enum meter_switch { METER_NO_STACK, METER_NEW_STACK, METER_OLD_STACK };

/* Makes the stack of that id the current one. */

METER_APART enum meter_switch
meter_switch(struct meter_lane *lane, const void *id, const void *thread)
{
    struct meter_tables *const tables = &lane->tables;
    const uint64_t key = meter_mix(0, (uintptr_t)id);
    struct meter_stack *stack;
    int is_new;

    meter_park(lane, thread);
    stack = (struct meter_stack *)meter_get(&tables->stacks, key);
    is_new = !stack || stack->id != id;
    if (is_new) {
        if (!meter_map_reserve(&tables->stacks)
            || !(stack = meter_new_stack(tables))) {
            meter_lose(METER_LOST_ROOM);
            return METER_NO_STACK;
        }
        meter_put(&tables->stacks, key, stack);
        stack->id = id;
    }
    stack->thread = thread;
    lane->stack = stack;
    lane->top = stack->top;
    lane->clock = stack->clock;
    if (is_new)
        meter_restart(lane);
    lane->stack_id = id;
    return is_new ? METER_NEW_STACK : METER_OLD_STACK;
}
