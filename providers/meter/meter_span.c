/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_span.c - the timing of spans: a histogram for each, the calls that are
 * open, and the slowest that have ended.
 *
 * Included from meter.c.  Reading a thread's CPU clock is the one system call
 * that any job makes after joining, besides those of meter_memory.c.
 */

#define METER_MOST_NEAR 4096
#define METER_NO_CPU    UINT64_MAX

struct meter_span {
    struct meter_node *node;
    const char *name;
};

/* Where a call is made.  The interpreter chooses what these point to. */
struct meter_spot {
    const void *thread, *fiber;
    const void *place;
    int32_t level;
    int has_clock; /* the native thread's CPU time is this thread's alone */
};

struct meter_open {
    struct meter_open *next; /* an earlier one; or the next spare one */
    struct meter_call *record;
    const struct meter_span *span;
    struct meter_spot spot;
    const void *base; /* the place of its fiber's outermost open call */
    uint64_t cpu_since;
    int paused; /* its fiber is suspended */
};

struct meter_spans {
    struct meter_open *open, *spare;
    uint32_t span_count, near_count;
    uint32_t keep, kept;
    uint64_t least_ns, floor_ns, period;
    const char *key;
    size_t key_length;
    struct meter_call *slowest[METER_MOST_KEPT];
};

/* Among the shortcuts, for a function that is no span. */
static struct meter_span meter_no_span;

static uint64_t
meter_wished_number(enum meter_wish line)
{
    const char *digit = meter_wish(meter.wishes, (int)line);
    uint64_t number = 0;

    for (; *digit >= '0' && *digit <= '9'; digit++)
        number = number * 10 + (uint64_t)(*digit - '0');
    return number;
}

METER_APART struct meter_spans *
meter_new_spans(struct meter_lane *lane)
{
    struct meter_spans *const spans =
        (struct meter_spans *)meter_allocate(sizeof(*spans));

    if (!spans) {
        meter_lose(METER_LOST_ROOM);
        return NULL;
    }
    spans->floor_ns = spans->least_ns = meter_wished_number(METER_WISH_LEAST);
    spans->keep = (uint32_t)METER_LESSER(meter_wished_number(METER_WISH_KEEP),
                                         METER_MOST_KEPT);
    spans->key = meter_wish(meter.wishes, METER_WISH_KEY);
    spans->key_length = strcspn(spans->key, "\n");
    lane->tables.own = spans;
    return spans;
}

/* Starts an event, or returns NULL. */

METER_INLINE struct meter_spans *
meter_begin_spans(const void *owner, struct meter_lane **lane)
{
    *lane = meter_try_begin(owner, METER_SPANS);
    if (METER_UNLIKELY(!*lane) && !(*lane = meter_begin(owner, METER_SPANS)))
        return NULL;
    if (METER_UNLIKELY(!(*lane)->tables.own) && !meter_new_spans(*lane)) {
        meter_end(*lane);
        return NULL;
    }
    return (struct meter_spans *)(*lane)->tables.own;
}

/* Tells the tracer of a function that the patterns match, or nearly.  Returns
 * its span, or meter_no_span. */

METER_APART struct meter_span *
meter_enlist(struct meter_lane *lane, enum meter_likeness likeness,
             meter_namer *namer, const void *subject)
{
    struct meter_spans *const spans = (struct meter_spans *)lane->tables.own;
    struct meter_map *const known = &lane->tables.known;
    struct meter_span *span;
    const char *name;

    if (likeness == METER_NEAR && !(meter.ticket.flags & METER_OUTERMOST)
        && spans->near_count++ < METER_MOST_NEAR)
        meter_node_under(lane, METER_ROOT, namer(lane, subject),
                         METER_NEAR_NAME, meter.ticket.nodes / 4);
    if (likeness != METER_MATCH)
        return &meter_no_span;

    name = namer(lane, subject);
    span = (struct meter_span *)meter_get(known, meter_mix(2, (uintptr_t)name));
    if (span)
        return span;
    if (spans->span_count < METER_MOST_SPANS
        && (span = (struct meter_span *)meter_allocate(sizeof(*span)))
        && (span->node =
                meter_node_under(lane, METER_ROOT, name, 0, meter.ticket.nodes))
        && meter_map_reserve(known)) {
        span->name = name;
        spans->span_count++;
        meter_put(known, meter_mix(2, (uintptr_t)name), span);
        return span;
    }
    meter_lose(METER_LOST_SPANS);
    return &meter_no_span;
}

static uint64_t
meter_cpu_now(void)
{
    const int saved_errno = errno;
    struct timespec now;

    if (meter.ticket.flags & METER_NO_CPU_CLOCK
        || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) {
        errno = saved_errno;
        return METER_NO_CPU;
    }
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void
meter_add_cpu(struct meter_open *call, uint64_t now)
{
    if (now == METER_NO_CPU || call->cpu_since == METER_NO_CPU)
        call->record->cpu_ns = METER_NO_CPU;
    else if (call->record->cpu_ns != METER_NO_CPU)
        call->record->cpu_ns += now - call->cpu_since;
}

/* The tracer takes a record only if its serial is even, and stays the same. */

METER_INLINE void
meter_turn_serial(struct meter_call *record)
{
    METER_STORE(record->serial, record->serial + 1);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* The innermost call that is open on a fiber. */

METER_INLINE struct meter_open *
meter_open_on(const struct meter_spans *spans, const void *fiber)
{
    struct meter_open *call = spans->open;

    while (call && call->spot.fiber != fiber)
        call = call->next;
    return call;
}

/* Returns whether the call is timed.  KEY need not end in a NUL. */

METER_APART int
meter_open_call(struct meter_lane *lane, const struct meter_span *span,
                const struct meter_spot *spot, const char *key, size_t length)
{
    struct meter_spans *const spans = (struct meter_spans *)lane->tables.own;
    const struct meter_open *const outer = meter_open_on(spans, spot->fiber);
    struct meter_open *call = spans->spare;
    struct meter_call *record;

    if (outer && meter.ticket.flags & METER_OUTERMOST)
        return 0;
    if (call)
        spans->spare = call->next;
    else if (!(call = (struct meter_open *)meter_allocate(sizeof(*call)))
             || !(call->record = (struct meter_call *)meter_new_record(
                      &lane->tables, METER_OPEN_CALLS, sizeof(*record)))) {
        meter_lose(METER_LOST_ROOM);
        return 0;
    }
    call->next = spans->open;
    call->span = span;
    call->spot = *spot;
    call->base = outer ? outer->base : spot->place;
    call->paused = 0;
    spans->open = call;

    record = call->record;
    meter_turn_serial(record);
    record->span = meter_offset(span->node);
    record->tid = meter_thread_id();
    record->fiber = (uintptr_t)spot->fiber;
    record->cpu_ns = record->gc_ns = record->lock_ns = 0;
    memset(record->waits, 0, sizeof(record->waits));
    length = METER_LESSER(length, METER_KEY_SIZE - 1);
    memcpy(record->key, key, length);
    record->key[length] = '\0';
    call->cpu_since = spot->has_clock ? meter_cpu_now() : METER_NO_CPU;
    record->start_ns = meter_nanoseconds();
    meter_turn_serial(record);
    return 1;
}

static int32_t
meter_bucket(uint64_t ns)
{
    const int shift =
        ns < METER_STEPS ? 0 : 63 - __builtin_clzl(ns / METER_STEPS);
    const uint64_t bucket = (uint64_t)shift * METER_STEPS + (ns >> shift);

    return (int32_t)METER_LESSER(bucket, METER_BUCKETS - 1);
}

/* What a kept call must beat.  One of an earlier period has been read. */
#define METER_WORTH(spans, i)                                                  \
  ((spans)->slowest[i]->period == (spans)->period                              \
       ? (spans)->slowest[i]->wall_ns                                          \
       : 0)

static uint32_t
meter_quickest(const struct meter_spans *spans)
{
    uint32_t i, quickest = 0;

    for (i = 1; i < spans->kept; i++) {
        if (METER_WORTH(spans, i) < METER_WORTH(spans, quickest))
            quickest = i;
    }
    return quickest;
}

METER_APART void
meter_keep_call(struct meter_lane *lane, const struct meter_call *call,
                uint64_t wall_ns)
{
    struct meter_spans *const spans = (struct meter_spans *)lane->tables.own;
    const size_t start = offsetof(struct meter_call, span);
    struct meter_call *record = NULL;

    if (spans->kept == spans->keep)
        record = spans->kept ? spans->slowest[meter_quickest(spans)] : NULL;
    else if ((record = (struct meter_call *)meter_new_record(
                  &lane->tables, METER_SLOW_CALLS, sizeof(*record))))
        spans->slowest[spans->kept++] = record;
    else
        meter_lose(METER_LOST_ROOM);
    if (!record)
        return;

    meter_turn_serial(record);
    memcpy((char *)record + start, (const char *)call + start,
           sizeof(*call) - start);
    record->period = spans->period;
    record->wall_ns = wall_ns;
    meter_turn_serial(record);
    METER_ADD(meter.header->kept, 1);
    if (spans->kept == spans->keep
        && METER_WORTH(spans, meter_quickest(spans)) >= spans->least_ns)
        spans->floor_ns = METER_WORTH(spans, meter_quickest(spans)) + 1;
}

/* Ends the call that LINK points to, and takes it off the list. */

METER_APART void
meter_close_call(struct meter_lane *lane, struct meter_open **link)
{
    struct meter_spans *const spans = (struct meter_spans *)lane->tables.own;
    struct meter_open *const call = *link;
    struct meter_node *const whole = call->span->node;
    const uint64_t wall_ns = meter_nanoseconds() - call->record->start_ns;
    struct meter_node *const bucket =
        meter_node_under(lane, meter_offset(whole), call->span->name,
                         meter_bucket(wall_ns), meter.ticket.nodes);

    if (spans->period != meter.pool->period) {
        spans->period = meter.pool->period;
        spans->floor_ns = spans->least_ns;
    }
    if (wall_ns >= spans->floor_ns) {
        meter_add_cpu(call,
                      call->spot.has_clock ? meter_cpu_now() : METER_NO_CPU);
        meter_keep_call(lane, call->record, wall_ns);
    }
    METER_STORE(call->record->span, 0);
    if (wall_ns > METER_COUNT(whole, LINE, SPAN_NS))
        METER_COUNT(whole, LINE, SPAN_NS) = wall_ns;
    if (bucket) {
        METER_COUNT(bucket, LINE, SPAN_CALLS)++;
        METER_COUNT(bucket, LINE, SPAN_NS) += wall_ns;
    }
    else
        meter_lose(METER_LOST_ROOM);
    *link = call->next;
    call->next = spans->spare;
    spans->spare = call;
}

/* A call that began before the joining is not open. */

METER_APART void
meter_close_at(struct meter_lane *lane, const void *place, int32_t level)
{
    struct meter_open **link = &((struct meter_spans *)lane->tables.own)->open;

    while (*link
           && ((*link)->spot.place != place || (*link)->spot.level != level))
        link = &(*link)->next;
    if (*link)
        meter_close_call(lane, link);
}

/* A thread has spent that time collecting garbage, or waiting for the lock. */

METER_APART void
meter_delay(struct meter_spans *spans, const void *thread, int is_gc,
            uint64_t start_ns, uint64_t length_ns)
{
    struct meter_open *call;

    for (call = spans->open; call; call = call->next) {
        struct meter_call *const record = call->record;
        struct meter_wait *wait, *shortest = record->waits;

        if (call->spot.thread != thread || call->paused)
            continue;
        *(is_gc ? &record->gc_ns : &record->lock_ns) += length_ns;
        for (wait = record->waits; !is_gc && wait < record->waits + METER_WAITS;
             wait++)
            shortest = wait->length_ns < shortest->length_ns ? wait : shortest;
        if (!is_gc && length_ns > shortest->length_ns) {
            shortest->start_ns = start_ns;
            shortest->length_ns = length_ns;
        }
    }
}

/* A thread changes fibers.  SUSPENDED is NULL if the old one has resumed the
 * new, whose work is then its own. */

METER_APART void
meter_switch_fibers(struct meter_spans *spans, const void *suspended,
                    const void *next)
{
    struct meter_open *call;
    uint64_t now = 0;

    for (call = spans->open; call; call = call->next) {
        if (call->spot.fiber != (call->paused ? next : suspended))
            continue;
        if (!now)
            now = call->spot.has_clock ? meter_cpu_now() : METER_NO_CPU;
        if (!call->paused)
            meter_add_cpu(call, now);
        call->cpu_since = now;
        call->paused = !call->paused;
    }
}
