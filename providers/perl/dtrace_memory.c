/*    dtrace_memory.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The probes for objects, and the meter's samples of what is allocated.
 * Included by dtrace_probes.c.
 */

#if defined(PERL_DTRACE_METER) && PERL_DTRACE_HAS_JOBS

/* A large container has its stack noted at one addition in so many. */
#  define DTRACE_NOTE_EVERY 32

/* Starts an event, unless the interpreter is being made, cloned or freed. */

METER_INLINE dtrace_memory *
S_memory_begin(pTHX_ struct meter_lane **lane)
{
    dtrace_memory *memory;

    if (UNLIKELY(PL_phase == PERL_PHASE_CONSTRUCT
                 || PL_phase == PERL_PHASE_DESTRUCT || !PL_curstackinfo))
        return NULL;
#  ifdef USE_ITHREADS
    if (UNLIKELY(PL_ptr_table))
        return NULL;
#  endif
    *lane = meter_try_begin(DTRACE_OWNER, METER_MEMORY);
    if (UNLIKELY(!*lane) && !(*lane = meter_begin(DTRACE_OWNER, METER_MEMORY)))
        return NULL;
    if (UNLIKELY(!(*lane)->tables.own)
        && !((*lane)->tables.own = meter_allocate(sizeof(*memory))))
        meter_lose(METER_LOST_ROOM);
    memory = (dtrace_memory *)(*lane)->tables.own;
    if (LIKELY(memory && !memory->has_ended))
        return memory;
    meter_end(*lane);
    return NULL;
}

/* Each thread counts its own values, and the last to finish replies. */

static void
S_memory_take_census(pTHX_ struct meter_lane *lane, dtrace_memory *memory)
{
    uint32_t i;

    METER_ADD(meter.state->own, 1);
    memory->asked = METER_LOAD(meter.pool->asked);
    meter_retract(&memory->findings);
    for (i = 0; i < memory->samples.count; i++)
        S_memory_weigh(aTHX_ & memory->samples.entries[i]);
    S_memory_find_growth(aTHX_ lane, memory);
    if (meter.ticket.flags & METER_HOLDERS)
        S_memory_find_holders(aTHX_ lane, memory);
    meter_empty(&memory->grown);
    METER_ADD(meter.state->own, -1);
}

/* Only one thread is given the chores, so each goes by what it has done. */

static void
S_memory_chores(pTHX_ unsigned chores)
{
    struct meter_lane *lane;
    dtrace_memory *const memory = S_memory_begin(aTHX_ & lane);

    PERL_UNUSED_ARG(chores);
    if (!memory)
        return;
    if (!memory->has_baseline)
        S_memory_take_baseline(aTHX_ memory);
    if (memory->asked != METER_LOAD(meter.pool->asked))
        S_memory_take_census(aTHX_ lane, memory);
    if (!METER_LOAD(meter.state->own))
        meter_reply(FALSE);
    meter_end(lane);
}

/* A program may make no call, so chores are also done under those ops that
 * leave no container half made when they reach a hook. */

METER_APART void
S_memory_try_chores(pTHX)
{
    switch (PL_op && IN_PERL_RUNTIME ? PL_op->op_type : OP_NULL) {
    case OP_AELEM:
    case OP_ANONHASH:
    case OP_ANONLIST:
    case OP_BLESS:
    case OP_CONCAT:
    case OP_HELEM:
    case OP_MULTICONCAT:
    case OP_MULTIDEREF:
    case OP_PUSH:
    case OP_UNSHIFT: {
        dSAVE_ERRNO;

        S_memory_chores(aTHX_ meter_take_chores(DTRACE_OWNER));
        RESTORE_ERRNO;
    }
    }
}

METER_INLINE bool
S_memory_has_chores(const dtrace_memory *memory)
{
    return !memory->has_baseline
           || memory->asked != METER_LOAD(meter.pool->asked);
}

/* The same, for a hook at which chores may be done first. */

METER_INLINE dtrace_memory *
S_memory_catch_up(pTHX_ struct meter_lane **lane)
{
    dtrace_memory *const memory = S_memory_begin(aTHX_ lane);

    if (LIKELY(!memory || !S_memory_has_chores(memory)))
        return memory;
    meter_end(*lane);
    S_memory_try_chores(aTHX);
    return S_memory_begin(aTHX_ lane);
}

METER_APART void
S_memory_sample(pTHX_ struct meter_lane *lane, dtrace_memory *memory, SV *sv)
{
    struct meter_entry *const newest =
        meter_find(&memory->samples, memory->newest);
    const uint32_t weight = meter_draw(&memory->sampler);
    char buffer[DTRACE_TEXT_MAX];

    /* In case the process is killed, and there is never a census. */
    if (newest && !S_memory_is_part(aTHX_ memory->newest))
        S_memory_weigh(aTHX_ newest);
    memory->newest = sv;
    meter_sample(&memory->samples, &memory->sampler, sv,
                 meter_tally_at(lane, S_meter_here(aTHX_ lane, NULL), "",
                                S_memory_class(sv, buffer), ""),
                 weight, METER_LIVE, sizeof(SV));
}

METER_APART void
S_memory_bury(pTHX_ dtrace_memory *memory, struct meter_entry *sample, SV *sv)
{
    meter_bury(
        &memory->samples, sample,
        sample->flags & DTRACE_WAS_LARGE ? 0 : S_memory_size(aTHX_ sv).bytes);
}

METER_INLINE void
S_memory_subtract(uint64_t *count, uint64_t amount)
{
    *count -= amount < *count ? amount : *count;
}

/* A value that is blessed counts as an object alone, and no longer as a hash.
 */

static void
S_memory_bless(pTHX_ SV *sv)
{
    struct meter_lane *lane;
    dtrace_memory *const memory = S_memory_catch_up(aTHX_ & lane);
    struct meter_entry *sample;

    if (!memory)
        return;
    if (UNLIKELY(sample = meter_find(&memory->samples, sv))) {
        struct meter_tally *const tally = sample->tally;
        const uint64_t weight = sample->weight;

        S_memory_subtract(&METER_MEMORY_COUNT(tally, SAMPLES), 1);
        S_memory_subtract(&METER_MEMORY_COUNT(tally, ALLOCATED), weight);
        S_memory_subtract(&METER_MEMORY_COUNT(tally, ALLOCATED_VARIANCE),
                          weight * (weight - 1));
        S_memory_subtract(&METER_MEMORY_COUNT(tally, ALLOCATED_BYTES),
                          weight * sample->bytes);
        meter_bury(&memory->samples, sample, 0);
    }
    if (!meter_skips(&memory->sampler))
        S_memory_sample(aTHX_ lane, memory, sv);
    meter_end(lane);
}

METER_APART void
S_memory_add(pTHX_ SV *sv, bool is_first, Size_t count)
{
    struct meter_lane *lane;
    dtrace_memory *memory;
    struct meter_entry *entry;

    /* A stack owns nothing, and a small pad is part of its sub. */
    if (!sv || (SvTYPE(sv) == SVt_PVAV && !AvREAL(sv))
        || !(memory = S_memory_catch_up(aTHX_ & lane)))
        return;
    if (is_first && !SvOBJECT(sv) && sv != MUTABLE_SV(PL_comppad)) {
        if (UNLIKELY(entry = meter_find(&memory->samples, sv)))
            meter_bury(&memory->samples, entry, 0);
        if (!meter_skips(&memory->sampler))
            S_memory_sample(aTHX_ lane, memory, sv);
    }
    if (count >= DTRACE_LARGE_COUNT
        && (entry = meter_entry_for(&memory->notes, sv))
        && entry->age++ % DTRACE_NOTE_EVERY == 0)
        entry->place = S_meter_here(aTHX_ lane, NULL);
    meter_end(lane);
}

void
Perl_dtrace_memory_add(pTHX_ SV *sv, bool is_first, Size_t count)
{
    if (is_first || count >= DTRACE_LARGE_COUNT)
        S_memory_add(aTHX_ sv, is_first, count);
}

/* The string still has the address and size of its old buffer, if any. */

METER_APART void
S_memory_move(pTHX_ SV *sv, const char *buffer, STRLEN size)
{
    const bool is_new = SvLEN(sv) < DTRACE_LARGE_STRING;
    struct meter_lane *lane;
    dtrace_memory *const memory = S_memory_catch_up(aTHX_ & lane);
    const struct meter_node *place;
    struct meter_tally *tally;
    struct meter_entry *note;
    uint64_t at_first = 0;
    uint8_t flags = is_new ? DTRACE_NEW_BUFFER : 0;

    if (!memory)
        return;
    if (!is_new
        && (note = meter_find(&memory->notes,
                              DTRACE_BUFFER_KEY(SvPVX_const(sv))))) {
        at_first = note->bytes;
        flags = note->flags;
        meter_remove(&memory->notes, note);
    }
    place = S_meter_here(aTHX_ lane, NULL);
    if ((note = meter_entry_for(&memory->notes, DTRACE_BUFFER_KEY(buffer)))) {
        note->place = place;
        note->bytes = at_first;
        note->flags = flags;
    }
    if ((tally = meter_tally_at(lane, place, "growth", "SCALAR", ""))) {
        METER_MEMORY_COUNT(tally, ALLOCATED) += is_new;
        METER_MEMORY_COUNT(tally, ALLOCATED_BYTES) +=
            size - (is_new ? 0 : SvLEN(sv));
    }
    meter_end(lane);
}

void
Perl_dtrace_memory_buffer(pTHX_ SV *sv, const char *buffer, STRLEN size)
{
    if (size >= DTRACE_LARGE_STRING && SvTYPE(sv) <= SVt_PVMG)
        S_memory_move(aTHX_ sv, buffer, size);
}

/* An emptied hash has references still.  It keeps its note, and its sample if
 * it is an object. */

void
Perl_dtrace_memory_free(pTHX_ SV *sv)
{
    struct meter_lane *lane;
    dtrace_memory *const memory =
        SvOBJECT(sv) ? NULL : S_memory_begin(aTHX_ & lane);
    struct meter_entry *entry;

    if (!memory)
        return;
    if (UNLIKELY(entry = meter_find(&memory->samples, sv)))
        S_memory_bury(aTHX_ memory, entry, sv);
    if (!SvREFCNT(sv) && UNLIKELY(entry = meter_find(&memory->notes, sv)))
        meter_remove(&memory->notes, entry);
    meter_end(lane);
}

/* All that a thread has goes with it, and its lane is left for the next. */

static void
S_memory_end_thread(pTHX)
{
    struct meter_lane *const lane =
        meter_find_lane(METER_OWNER(DTRACE_OWNER, METER_MEMORY), FALSE)
            ? meter_begin(DTRACE_OWNER, METER_MEMORY)
            : NULL;
    dtrace_memory *const memory =
        lane ? (dtrace_memory *)lane->tables.own : NULL;

    if (memory) {
        while (memory->samples.count)
            meter_bury(&memory->samples, memory->samples.entries, 0);
        meter_retract(&memory->findings);
        meter_empty(&memory->samples);
        meter_empty(&memory->notes);
        Zero(memory, 1, dtrace_memory);
    }
    if (lane) {
        meter_end(lane);
        meter_release(DTRACE_OWNER);
    }
}

void
Perl_dtrace_memory_exit(pTHX)
{
    struct meter_lane *lane;
    dtrace_memory *memory;
    dSAVE_ERRNO;

    if (!DTRACE_IS_MAIN && PL_phase == PERL_PHASE_DESTRUCT)
        S_memory_end_thread(aTHX);
    else if (DTRACE_IS_MAIN && (memory = S_memory_begin(aTHX_ & lane))) {
        if (!memory->has_baseline)
            S_memory_take_baseline(aTHX_ memory);
        S_memory_take_census(aTHX_ lane, memory);
        memory->has_ended = TRUE;
        meter_reply(TRUE);
        meter_end(lane);
    }
    RESTORE_ERRNO;
}

#elif defined(PERL_DTRACE_METER)

static void
S_memory_chores(pTHX_ unsigned chores)
{
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(chores);
}

#endif

#if PERL_DTRACE_HAS_JOBS

void
Perl_dtrace_bless(pTHX_ SV *object)
{
#  ifdef PERL_DTRACE_METER
    if (PERL_DTRACE_MEMORY_BELL)
        S_memory_bless(aTHX_ object);
#  endif
    if (PERL_BLESS_ENABLED()) {
        char buffers[2][DTRACE_TEXT_MAX];
        const char *const name = buffers[0];
        const char *const file = buffers[1];
        const int line = PL_curcop ? (int)CopLINE(PL_curcop) : 0;
        const unsigned long address = (unsigned long)PTR2UV(object);

        S_dtrace_copy_text(buffers[0], S_dtrace_stash_text(SvSTASH(object)));
        S_dtrace_copy_text(
            buffers[1],
            S_dtrace_pv_text(PL_curcop ? CopFILE(PL_curcop) : NULL));
        PERL_BLESS(name, file, line, address);
    }
}

void
Perl_dtrace_object_free(pTHX_ SV *object)
{
    char buffer[DTRACE_TEXT_MAX];
    const char *const name = buffer;
    const unsigned long address = (unsigned long)PTR2UV(object);

    PERL_UNUSED_CONTEXT;
    S_dtrace_copy_text(buffer, S_dtrace_stash_text(SvSTASH(object)));
    PERL_OBJECT_FREE(name, address);
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
