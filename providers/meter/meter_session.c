/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_session.c - keeping up with tracers that come and go, and with forks.
 *
 * Included from meter.c.
 */

#define METER_MADV_WIPEONFORK 18 /* the C library may be too old to have it */

#define METER_LEASE_DOUBTFUL (METER_LEASE_PENDING | METER_LEASE_OVER)

#define METER_SELF     ((uintptr_t)pthread_self())
#define METER_LOCK_NS  2000000000 /* the longest wait for the lock */
#define METER_DRAIN_NS 100000     /* by when all see what a thread has stored */

static const uint32_t meter_no_lease = METER_LEASE_OVER;

/* It cannot sleep or block signals, so it spins, and fails if the holder is
 * this very thread or one that a signal handler has taken away. */

static int
meter_lock(void)
{
    struct meter_state *const state = meter.state;
    const uintptr_t self = METER_SELF;
    uint64_t deadline = 0;

    for (;;) {
        uintptr_t holder = METER_LOAD(state->lock);

        if (!holder && METER_SWAP(state->lock, holder, self))
            return 1;
        if (holder == self || holder == METER_LOAD(state->stuck)) {
            METER_ADD(state->shut_out, 1);
            return 0;
        }
        if (!deadline)
            deadline = meter_nanoseconds() + METER_LOCK_NS;
        else if (meter_nanoseconds() > deadline)
            METER_STORE(state->stuck, holder);
    }
}

static void
meter_unlock(void)
{
    struct meter_state *const state = meter.state;
    const uint64_t shut_out =
        __atomic_exchange_n(&state->shut_out, 0, __ATOMIC_RELAXED);

    if (shut_out && state->joined)
        METER_ADD(meter.header->lost[METER_LOST_INTERRUPTED], shut_out);
    METER_STORE(state->stuck, 0);
    METER_STORE(state->lock, 0);
}

static void
meter_set_owner(struct meter_lane *lane, uintptr_t owner)
{
    METER_STORE(lane->owner, owner);
    METER_STORE(lane->quick_owner, METER_QUICK_NOW_WILL_DO ? owner : 0);
}

static int
meter_any_busy(void)
{
    int i, busy = 0;

    for (i = 0; i < METER_LANES; i++)
        busy |= METER_LOAD(meter.state->lanes[i].busy);
    return busy;
}

/* Frees everything, unless another thread is in the middle of an event; then
 * the next event tries again.  A lane is marked busy before its lease is read,
 * and the wait here saves every event from needing a barrier between the two.
 */

static void
meter_quit(const void *caller)
{
    struct meter_state *const state = meter.state;
    int i, is_alone = 1;

    for (i = 0; i < METER_LANES; i++) {
        const uintptr_t owner = state->lanes[i].owner;

        if (owner)
            METER_STORE(state->lanes[i].lease, &meter_no_lease);
        is_alone &=
            owner <= METER_VACATED || owner == METER_OWNER(caller, meter.job);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (meter_any_busy())
        return;
    if (!is_alone) {
        const uint64_t drained = meter_nanoseconds() + METER_DRAIN_NS;

        while (meter_nanoseconds() < drained)
            continue;
    }
    if (meter_any_busy())
        return;
    for (i = 0; i < METER_LANES; i++) {
        if (state->lanes[i].owner)
            meter_set_owner(&state->lanes[i], 0);
    }
    meter_leave_pool();
}

METER_INLINE int
meter_has_mail(void)
{
    return METER_LOAD(METER_MAILBOX.ticket.secret)
           != METER_LOAD(METER_MAILBOX.answered);
}

static void
meter_answer(uint64_t secret, int error)
{
    METER_MAILBOX.error = (uint64_t)error;
    METER_STORE(METER_MAILBOX.answered, secret);
}

/* A tracer that dies before it has taken the lease cannot end it.  Another one
 * leaves a ticket only once the first has gone. */

static int
meter_is_abandoned(void)
{
    uint32_t lease = METER_LOAD(meter.pool->lease);

    if (lease == METER_LEASE_PENDING
        && (METER_LOAD(METER_MAILBOX.ticket.secret) != meter.ticket.secret
            || meter_nanoseconds() >= meter.deadline)
        && METER_SWAP(meter.pool->lease, lease, METER_LEASE_OVER))
        METER_STORE(meter.pool->gave_up, 1);
    return (METER_LOAD(meter.pool->lease) & METER_LEASE_OVER) != 0;
}

/* Work that the interpreter can do only at certain places, such as a call. */
enum meter_chore {
    METER_GREETING = 1, /* the process has joined, or is a new fork */
    METER_CENSUS = 2    /* the tracer wants its figures brought up to date */
};

static unsigned
meter_chores(void)
{
    if (meter.job < METER_SPANS || !meter.state->joined)
        return 0;
    return (meter.state->greeted ? 0 : METER_GREETING)
           | (METER_LOAD(meter.pool->asked) == meter.header->heard
                  ? 0
                  : METER_CENSUS);
}

/* The bells stay on for as long as there is anything to do.  A tracer rings
 * after it has written its request, so one that rang meanwhile is not missed.
 */

static void
meter_set_bells(void)
{
    unsigned job;

    do {
        job = METER_LOAD(meter.job);
        METER_STORE(METER_MEMORY_BELL, job == METER_MEMORY);
        METER_STORE(METER_CHURN_BELL, job == METER_CHURN);
        METER_STORE(METER_CALL_BELL, METER_IS_LOUD(job) && job != METER_CACHE);
        METER_STORE(METER_BELL, METER_IS_LOUD(job));
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        if (meter_has_mail()) {
            METER_STORE(METER_MEMORY_BELL, 1);
            METER_STORE(METER_CHURN_BELL, 1);
            METER_STORE(METER_CALL_BELL, 1);
        }
        if (meter_has_mail() || meter_chores())
            METER_STORE(METER_BELL, 1);
    } while (job != METER_LOAD(meter.job));
}

/* Catches up with forks and with tracers.  The lock is held.  CALLER is the
 * owner of this thread's lane, if it can have one.  A child that the C library
 * did not fork finds its lanes gone at its first event, and has no pid. */

static void
meter_attend(enum meter_occasion occasion, const void *caller)
{
    if (meter.pool && !meter.state->joined)
        meter_rejoin(occasion == METER_FORKED ? meter_thread_id() : 0);
    if (meter.pool && meter_is_abandoned())
        meter_quit(caller);
    if (meter_has_mail()
        && !(meter.pool && meter.pool->lease & METER_LEASE_OVER)) {
        const uint64_t secret = METER_LOAD(METER_MAILBOX.ticket.secret);

        if (meter.pool)
            meter_answer(secret, secret == meter.ticket.secret ? 0 : EBUSY);
        else {
            meter.ticket = METER_MAILBOX.ticket;
            memcpy(meter.wishes, METER_MAILBOX.wishes, METER_WISHES_SIZE - 1);
            meter_answer(secret, meter_join(occasion));
        }
    }
    meter_set_bells();
}

/* Before Linux 4.14, the kernel has not wiped the state. */

static void
meter_after_fork(void)
{
    const int saved_errno = errno;

    if (meter.state->joined || meter.state->lock)
        memset(meter.state, 0, sizeof(*meter.state));
    if ((METER_BELL || meter.pool) && meter_lock()) {
        meter_attend(METER_FORKED, NULL);
        meter_unlock();
#ifdef METER_AFTER_FORK
        METER_AFTER_FORK();
#endif
    }
    errno = saved_errno;
}

/* The first step of the first joining. */

static void
meter_make_state(void)
{
    const struct meter_ticket ticket = METER_MAILBOX.ticket;
    struct meter_state *state = NULL, *none = NULL;

    if (meter_affords(sizeof(*state)))
        state = (struct meter_state *)(void *)meter_map_anonymous(
            sizeof(*state), PROT_READ | PROT_WRITE);
    if (!state) {
        const int error = errno;

        meter_answer(ticket.secret, error);
        meter_tell(&ticket, METER_REFUSED, error);
        return;
    }
    madvise(state, sizeof(*state), METER_MADV_WIPEONFORK);
    madvise(state, sizeof(*state), MADV_NOHUGEPAGE);
    if (METER_SWAP(meter.state, none, state))
        pthread_atfork(NULL, NULL, meter_after_fork);
    else
        munmap(state, sizeof(*state));
}

/* Takes the lock, if there is anything for meter_attend() to do. */

static int
meter_prepare(void)
{
    if (!METER_LOAD(meter.state) && meter_has_mail())
        meter_make_state();
    if (METER_LOAD(meter.state))
        return meter_lock();
    meter_set_bells();
    return 0;
}

/* Answers a waiting ticket now, and not at the next event. */

static void
meter_read_mail(enum meter_occasion occasion)
{
    const int saved_errno = errno;

    if (meter_has_mail() && meter_prepare()) {
        meter_attend(occasion, NULL);
        meter_unlock();
    }
    errno = saved_errno;
}

/* Returns the chores that are now this thread's to do, for meter.job. */

METER_APART unsigned
meter_take_chores(const void *owner)
{
    const int saved_errno = errno;
    unsigned chores = 0;

    if (meter_prepare()) {
        meter_attend(METER_RUNG, owner);
        if (meter.job && !(meter.pool->lease & METER_LEASE_OVER)
            && (chores = meter_chores())) {
            meter.state->greeted = 1;
            METER_STORE(meter.header->heard, METER_LOAD(meter.pool->asked));
            meter_set_bells();
        }
        meter_unlock();
    }
    errno = saved_errno;
    return chores;
}

/* Ends a census, from within an event.  The LAST one of a process stands for
 * all that the tracer may yet ask for. */

METER_INLINE void
meter_reply(int last)
{
    if (meter.header->answered != UINT64_MAX)
        METER_STORE(meter.header->answered,
                    last ? UINT64_MAX : meter.header->heard);
}

/* Tells the tracer of something that bears on the whole process's figures. */

METER_APART void
meter_note(enum meter_remark remark)
{
    meter_read_mail(METER_RUNG);
    if (!METER_LOAD(meter.job) || METER_LOAD(meter.state->notes) & remark
        || !meter_lock())
        return;
    if (meter.state->joined)
        meter.header->notes = meter.state->notes |= remark;
    meter_unlock();
}
