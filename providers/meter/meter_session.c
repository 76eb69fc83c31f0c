/*
 * meter_session.c - joining a tracer, and leaving it.
 *
 * Included from meter.c.
 */

/* Linux's numbers, which the C library may be too old to have. */
#define METER_MFD_FLAGS        3 /* MFD_CLOEXEC | MFD_ALLOW_SEALING */
#define METER_F_ADD_SEALS      1033
#define METER_SEALS            7 /* F_SEAL_SEAL, _SHRINK and _GROW */
#define METER_MADV_WIPEONFORK  18
#define METER_BARRIER          8 /* MEMBARRIER_CMD_PRIVATE_EXPEDITED */
#define METER_REGISTER_BARRIER 16

#define METER_LEASE_DOUBTFUL (METER_LEASE_PENDING | METER_LEASE_OVER)
#define METER_DOUBT_NS       1000000000

#define METER_TEXT(macro) METER_QUOTE(macro)
#define METER_QUOTE(text) #text

static const uint32_t meter_no_lease = METER_LEASE_OVER;

static void meter_after_fork(void);

static void *
meter_map_private(size_t size)
{
    void *const memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, METER_MADV_WIPEONFORK);
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void
meter_pause(void)
{
    const struct timespec pause = { 0, 100000 };

    nanosleep(&pause, NULL);
}

/* Blocks signals too, since a handler might never return. */

static struct meter_state *
meter_lock(sigset_t *saved)
{
    struct meter_state *state = METER_LOAD(meter.state), *none = NULL;
    sigset_t all;

    if (!state) {
        state = (struct meter_state *)meter_map_private(sizeof(*state));
        if (!state)
            return NULL;
        if (__atomic_compare_exchange_n(&meter.state, &none, state, 0,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            pthread_atfork(NULL, NULL, meter_after_fork);
        else {
            munmap(state, sizeof(*state));
            state = none;
        }
    }
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved);
    while (__atomic_exchange_n(&state->lock, 1, __ATOMIC_ACQUIRE))
        meter_pause();
    return state;
}

static void
meter_unlock(const sigset_t *saved)
{
    METER_STORE(meter.state->lock, 0);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}

/* Forgets first, since another thread may fork at any moment. */

static void
meter_unmap(void)
{
    struct meter_header *const header = meter.header;
    char *const arena = meter.arena;

    METER_STORE(meter.job, 0);
    METER_STORE(meter.header, NULL);
    METER_STORE(meter.arena, NULL);
    if (header)
        munmap(header, METER_SIZE(meter.ticket.nodes));
    if (arena)
        munmap(arena, METER_ARENA_SIZE);
}

/* Returns the memory's descriptor, or -1. */

static int
meter_map_shared(void)
{
    const uint64_t size = METER_SIZE(meter.ticket.nodes);
    void *memory = MAP_FAILED;
    struct rlimit limit;
    int fd, error;

    /* Going past this limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return -1;
    }
    fd = (int)syscall(SYS_memfd_create, "probesmith-meter", METER_MFD_FLAGS);
    if (fd < 0)
        return -1;
    if (ftruncate(fd, (off_t)size) == 0
        && fcntl(fd, METER_F_ADD_SEALS, METER_SEALS) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        error = errno;
        close(fd);
        errno = error;
        return -1;
    }
    meter.header = (struct meter_header *)memory;
    meter.header->lease = METER_LEASE_PENDING;
    meter.header->nodes = METER_FIRST_NODE;
    meter.header->name_bytes = METER_FIRST_NAME;
    meter.header->base = (uintptr_t)memory;
    return fd;
}

/* Starts counting for meter.ticket.  Returns 0 or an errno. */

static int
meter_join(enum meter_occasion occasion, int is_leased)
{
    struct meter_state *const state = meter.state;
    const unsigned job = meter.ticket.flags & (METER_CALLS | METER_CACHE);
    int error = meter_check_sandbox(&meter.ticket), fd = -1;

    if (error)
        return error;
    if ((job != METER_CALLS && job != METER_CACHE) || !(job & METER_JOBS)
        || meter.ticket.nodes < METER_LEAST_NODES
        || meter.ticket.nodes > METER_MOST_NODES)
        return EINVAL;

    meter.arena = (char *)meter_map_private(METER_ARENA_SIZE);
    if (meter.arena)
        fd = meter_map_shared();
    error = fd < 0 ? errno : meter_send(&meter.ticket, occasion, fd, is_leased);
    if (fd >= 0)
        close(fd);
    if (error) {
        meter_unmap();
        return error;
    }
    state->arena_used = state->node_count = 0;
    state->spare_tables = NULL;
    state->next_doubt = meter_nanoseconds() + METER_DOUBT_NS;
    state->joined = 1;
    METER_STORE(meter.job, job);
    return 0;
}

/* The memory is the parent's.  If its tracer is still there, make our own. */

static void
meter_rejoin(void)
{
    struct meter_header *const parent = meter.header;
    const uint32_t lease = METER_LOAD(parent->lease);

    meter.header = NULL;
    meter_unmap();
    if (!(lease & METER_LEASE_OVER)
        && meter_join(METER_FORKED, !(lease & METER_LEASE_PENDING)))
        METER_ADD(parent->lost[METER_LOST_CHILDREN], 1);
    munmap(parent, METER_SIZE(meter.ticket.nodes));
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
 * and the barrier here saves every event from needing one between the two. */

static void
meter_quit(const void *caller)
{
    struct meter_state *const state = meter.state;
    int i, is_alone = 1;

    METER_STORE(meter.header->lease, METER_LEASE_OVER);
    for (i = 0; i < METER_LANES; i++) {
        const uintptr_t owner = state->lanes[i].owner;

        if (owner)
            METER_STORE(state->lanes[i].lease, &meter_no_lease);
        is_alone &=
            owner <= METER_VACATED || owner == METER_OWNER(caller, meter.job);
    }
    if (meter_any_busy())
        return;
    if (!is_alone
        && (syscall(SYS_membarrier, METER_REGISTER_BARRIER, 0) != 0
            || syscall(SYS_membarrier, METER_BARRIER, 0) != 0))
        meter_pause();
    if (meter_any_busy())
        return;
    for (i = 0; i < METER_LANES; i++) {
        if (state->lanes[i].owner)
            meter_set_owner(&state->lanes[i], 0);
    }
    meter_unmap();
    state->joined = 0;
}

METER_INLINE int
meter_has_mail(void)
{
    return METER_LOAD(METER_MAILBOX.ticket.secret)
           != METER_LOAD(METER_MAILBOX.answered);
}

/* A tracer that dies before it has taken the lease cannot end it. */

static int
meter_is_abandoned(void)
{
    const uint32_t lease = METER_LOAD(meter.header->lease);

    if (lease & METER_LEASE_OVER)
        return 1;
    if (!(lease & METER_LEASE_PENDING)
        || (!meter_has_mail() && meter_nanoseconds() < meter.state->next_doubt))
        return 0;
    METER_STORE(meter.state->next_doubt, meter_nanoseconds() + METER_DOUBT_NS);
    return !meter_tracer_lives(&meter.ticket);
}

/* The bells stay on for as long as there is anything to do.  A tracer rings
 * after it has written its ticket, so one that rang meanwhile is not missed. */

static void
meter_set_bells(void)
{
    METER_STORE(METER_CALL_BELL, meter.job == METER_CALLS);
    METER_STORE(METER_BELL, meter.job != 0);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (meter_has_mail()) {
        METER_STORE(METER_CALL_BELL, 1);
        METER_STORE(METER_BELL, 1);
    }
}

/* Catches up with forks and with tracers.  The lock is held.  CALLER is the
 * owner of this thread's lane, if it can have one. */

static void
meter_attend(enum meter_occasion occasion, const void *caller)
{
    if (meter.header && !meter.state->joined)
        meter_rejoin();
    if (meter.header && meter_is_abandoned())
        meter_quit(caller);
    if (meter_has_mail()
        && !(meter.header && meter.header->lease & METER_LEASE_OVER)) {
        const uint64_t secret = METER_LOAD(METER_MAILBOX.ticket.secret);

        if (meter.header)
            METER_MAILBOX.error = EBUSY;
        else {
            meter.ticket = METER_MAILBOX.ticket;
            METER_MAILBOX.error = (uint64_t)meter_join(occasion, 0);
        }
        METER_STORE(METER_MAILBOX.answered, secret);
    }
    meter_set_bells();
}

static void
meter_attend_now(enum meter_occasion occasion)
{
    const int saved_errno = errno;
    sigset_t signals;

    if (meter_lock(&signals)) {
        meter_attend(occasion, NULL);
        meter_unlock(&signals);
    }
    errno = saved_errno;
}

/* A child joins at once, before it can shut itself in.  One that the C library
 * did not fork finds its lanes gone, and joins at its first event. */

static void
meter_after_fork(void)
{
    const int saved_errno = errno;

    madvise(meter.state, sizeof(*meter.state), MADV_DONTNEED);
    errno = saved_errno;
    if (METER_BELL)
        meter_attend_now(METER_FORKED);
}

/* The tracer may have no other way to learn of a program that will not join by
 * itself.  This runs after vfork() too, so it takes no lock. */

static void
meter_before_exec(char *const *variables)
{
    const struct meter_ticket ticket = METER_MAILBOX.ticket;
    const int saved_errno = errno;
    struct meter_ticket passed;

    if (METER_BELL && !meter_check_sandbox(&ticket)
        && (meter_find_ticket(variables, &passed)
            || passed.secret != ticket.secret))
        meter_send(&ticket, METER_EXEC, -1, 0);
    errno = saved_errno;
}

/* The environment can come from another user, by way of a setuid program. */

__attribute__((constructor)) static void
meter_start(void)
{
    const char *const text = getenv(METER_VARIABLE);
    struct meter_ticket ticket;

    /* clang-format off */
    __asm__(".pushsection " METER_NOTE_SECTION ", \"\", \"note\"\n"
            ".balign 4\n"
            ".4byte 11, 24, " METER_TEXT(METER_VERSION) "\n"
            ".asciz \"" METER_NOTE_OWNER "\"\n"
            ".balign 4\n"
            ".8byte " METER_TEXT(METER_MAILBOX) ", " METER_BELLS_TEXT "\n"
            ".popsection");
    /* clang-format on */

    if (text && !meter_has_mail() && !getauxval(AT_SECURE)
        && meter_parse_ticket(text, &ticket) == 0 && ticket.flags & METER_JOBS
        && (ticket.uid == 0 || ticket.uid == geteuid()))
        METER_MAILBOX.ticket = ticket;
    if (meter_has_mail())
        meter_attend_now(METER_STARTED);
}
