/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_join.c - getting memory to count in: a new pool, or a slice of the one
 * that a child has inherited.
 *
 * Included from meter.c.  The lock is held, and errors are returned as errnos.
 */

/* Linux's numbers, which the C library may be too old to have. */
#define METER_MFD_FLAGS   3 /* MFD_CLOEXEC | MFD_ALLOW_SEALING */
#define METER_F_ADD_SEALS 1033
#define METER_SEALS       7 /* F_SEAL_SEAL, _SHRINK and _GROW */

/* Under a limit on file size, slices shrink before there are fewer than this.
 */
#define METER_FEW_SLICES  128
#define METER_SMALL_SLICE ((uint64_t)64 * METER_GRAIN)

#define METER_LESSER(a, b) ((a) < (b) ? (a) : (b))

/* Forgets all that the last trace or the parent has counted. */

static void
meter_clear(void)
{
    METER_STORE(meter.job, 0);
    METER_STORE(meter.header, NULL);
    meter_give_back(NULL);
    memset(&meter.state->joined, 0,
           sizeof(*meter.state) - offsetof(struct meter_state, joined));
}

static void
meter_leave_pool(void)
{
    struct meter_pool *const pool = meter.pool;

    meter_clear();
    METER_STORE(meter.pool, NULL);
    if (pool)
        munmap(pool, METER_GRAIN);
}

static int
meter_open_arena(void)
{
    struct meter_heap *const arena = &meter.state->arena;

    arena->limit = METER_ARENA_SIZE;
    if (meter_affords(2 * METER_FIRST_EXTENT))
        arena->extents[0] = meter_keep(
            meter_map_anonymous(METER_FIRST_EXTENT, PROT_READ | PROT_WRITE),
            METER_FIRST_EXTENT);
    return arena->extents[0] ? 0 : errno;
}

/* Starts counting in a slice whose first extent is mapped. */

static void
meter_open_slice(char *extent, enum meter_occasion occasion, uint32_t pid)
{
    struct meter_state *const state = meter.state;
    struct meter_header *const header =
        (struct meter_header *)(void *)(extent + METER_HEADER_AT);

    state->slice.extents[0] = extent;
    state->slice.limit = meter.slice_size;
    if (meter.ticket.flags & METER_TIMED)
        state->since = meter_now();
    header->pid = pid;
    header->heard = header->answered = METER_LOAD(meter.pool->asked);
    header->size = METER_GRAIN;
    header->started = occasion == METER_STARTED ? state->since : 0;
    METER_STORE(header->magic, METER_MAGIC);
    meter.header = header;
    state->joined = 1;
}

#define METER_LIMIT(resource, limit)                                           \
  (getrlimit(resource, &(limit)) == 0 ? (limit).rlim_cur : UINT64_MAX)

/* Going past the limit on file size would raise SIGXFSZ. */

static int
meter_plan_pool(void)
{
    struct rlimit limit;
    const uint64_t space = METER_LIMIT(RLIMIT_AS, limit);
    const uint64_t data = METER_LIMIT(RLIMIT_DATA, limit);
    const uint64_t file = METER_LIMIT(RLIMIT_FSIZE, limit);
    uint64_t size = file / METER_FEW_SLICES;

    meter.allowance = METER_LESSER(space, data) / METER_MODESTY;
    if (file < METER_FIRST_EXTENT)
        return EFBIG;
    if (meter.allowance < 2 * METER_FIRST_EXTENT)
        return ENOMEM;
    if (size < METER_SMALL_SLICE)
        size = METER_LESSER(file, METER_SMALL_SLICE);
    size = METER_LESSER(size, meter.allowance);
    size = METER_LESSER(size, METER_MOST_SLICE(meter.ticket.nodes));
    meter.slice_size = size / METER_GRAIN * METER_GRAIN;
    meter.slices = METER_LESSER(file / meter.slice_size, METER_SLICES);
    return 0;
}

/* Makes the pool in the file MEMORY, and takes its first slice. */

static int
meter_open_pool(int memory, enum meter_occasion occasion)
{
    void *extent = MAP_FAILED;
    struct meter_pool *pool;

    if (ftruncate(memory, (off_t)(meter.slices * meter.slice_size)) == 0
        && fcntl(memory, METER_F_ADD_SEALS, METER_SEALS) == 0)
        extent = mmap(NULL, METER_FIRST_EXTENT, PROT_READ | PROT_WRITE,
                      MAP_SHARED, memory, 0);
    if (extent == MAP_FAILED)
        return errno;
    madvise(extent, METER_FIRST_EXTENT, MADV_NOHUGEPAGE);
    pool = (struct meter_pool *)extent;
    pool->lease = METER_LEASE_PENDING;
    pool->slice_size = meter.slice_size;
    pool->taken[0] = 1;
    meter.deadline =
        meter_nanoseconds() + METER_PATIENCE_SECONDS * (uint64_t)1000000000;
    METER_STORE(meter.pool, pool);
    meter_keep((char *)extent + METER_GRAIN, METER_FIRST_EXTENT - METER_GRAIN);
    meter_open_slice((char *)extent, occasion, meter_thread_id());
    return 0;
}

/* Sends the tracer at the other end of FD a new pool, or else the reason. */

static int
meter_send_pool(int fd, enum meter_occasion occasion)
{
    int error = meter_check_peer(fd, &meter.ticket), memory = -1;

    if (!error)
        error = meter_plan_pool();
    if (!error)
        error = meter_open_arena();
    if (!error) {
        memory =
            (int)syscall(SYS_memfd_create, "probesmith-meter", METER_MFD_FLAGS);
        error = memory < 0 ? errno : meter_open_pool(memory, occasion);
    }
    if (!error)
        error = meter_write(fd, &meter.ticket, occasion, 0, memory);
    if (memory >= 0)
        close(memory);
    if (error) {
        meter_leave_pool();
        meter_write(fd, &meter.ticket, METER_REFUSED, error, -1);
    }
    return error;
}

/* Starts counting for meter.ticket.  Signals are blocked, since a handler that
 * never returned would leave descriptors open. */

static int
meter_join(enum meter_occasion occasion)
{
    const unsigned job = meter.ticket.flags & METER_ANY_JOB;
    sigset_t all, saved;
    int error, fd;

    if (job & (job - 1) || !(job & METER_JOBS)
        || !(meter.ticket.flags & METER_READS_2)
        || meter.ticket.nodes < METER_LEAST_NODES
        || meter.ticket.nodes > METER_MOST_NODES)
        return EINVAL;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    meter_clear();
    fd = meter_connect(&meter.ticket);
    error = fd < 0 ? errno : meter_send_pool(fd, occasion);
    if (fd >= 0)
        close(fd);
    if (!error)
        METER_STORE(meter.job, job);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error;
}

/* Returns the number of a slice that was free, or 0. */

static uint64_t
meter_claim_slice(void)
{
    uint64_t slice;

    for (slice = 1; slice < meter.slices; slice++) {
        uint64_t *const word = &meter.pool->taken[slice / 64];
        const uint64_t bit = (uint64_t)1 << slice % 64;

        if (METER_LOAD(*word) == UINT64_MAX)
            slice |= 63;
        else if (!(METER_LOAD(*word) & bit)
                 && !(__atomic_fetch_or(word, bit, __ATOMIC_ACQ_REL) & bit))
            return slice;
    }
    return 0;
}

static int
meter_take_slice(uint32_t pid)
{
    const int error = meter_open_arena();
    const uint64_t slice = error ? 0 : meter_claim_slice();
    char *extent;

    if (!slice)
        return error ? error : EUSERS;
    extent = meter_keep(meter_map_beyond((char *)meter.pool,
                                         slice * meter.slice_size,
                                         METER_FIRST_EXTENT),
                        METER_FIRST_EXTENT);
    if (!extent) {
        __atomic_fetch_and(&meter.pool->taken[slice / 64],
                           ~((uint64_t)1 << slice % 64), __ATOMIC_RELAXED);
        return ENOMEM;
    }
    meter_open_slice(extent, METER_FORKED, pid);
    __atomic_fetch_add(&meter.pool->forks, 1, __ATOMIC_RELEASE);
    METER_STORE(meter.job, meter.ticket.flags & METER_ANY_JOB);
    return 0;
}

/* The mappings are the parent's.  If its tracer is still there, take a slice.
 * This is after joining, so it calls only what meter_memory.c does. */

static void
meter_rejoin(uint32_t pid)
{
    struct meter_pool *const pool = meter.pool;

    meter_clear();
    if (!(METER_LOAD(pool->lease) & METER_LEASE_OVER)) {
        const int error = meter_take_slice(pid);

        if (!error)
            return;
        METER_STORE(pool->refusal, (uint64_t)error);
        METER_ADD(pool->refusals, 1);
    }
    meter_leave_pool();
}
