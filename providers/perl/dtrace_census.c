/*    dtrace_census.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Weighs values, and finds those that have grown, for the meter.
 * Included by dtrace_probes.c.
 */

#if defined(PERL_DTRACE_METER) && PERL_DTRACE_HAS_JOBS

/* A sample that stands for a hundred values must not be a huge one.  So from
 * these sizes up, values are not estimated but all found in the arenas. */
#  define DTRACE_LARGE_COUNT  128
#  define DTRACE_LARGE_STRING 4096

/* No hook tells that a buffer is freed.  But two large ones cannot start in one
 * page, so with this key the notes on dead ones do not pile up. */
#  define DTRACE_BUFFER_KEY(buffer)                                            \
    INT2PTR(const void *, PTR2UV(buffer) | (DTRACE_LARGE_STRING - 1))

#  define DTRACE_NEW_BUFFER                                                    \
    1                        /* a note's flag: it was made during the trace    \
                              */
#  define DTRACE_WAS_LARGE 1 /* a sample's flag */

/* What one interpreter knows.  A note has the stack that last grew a large
 * value, and as its weight and bytes what that value had at first. */
typedef struct {
    struct meter_sampler sampler;
    struct meter_table samples, notes, findings;
    struct meter_table grown; /* during a census, with objects as weights */
    SV *newest;               /* a sample that was weighed before it was full */
    uint64_t asked;           /* the last census that it took */
    bool has_baseline, has_ended;
} dtrace_memory;

typedef struct {
    uint64_t bytes;
    Size_t references; /* among its elements */
} dtrace_size;

#  define DTRACE_IS_ALIVE(sv)                                                  \
    ((sv) && SvREFCNT(sv) && SvTYPE(sv) != (svtype)SVTYPEMASK)

#  define DTRACE_EACH_VALUE(arena, sv)                                         \
    for ((arena) = PL_sv_arenaroot; (arena);                                   \
         (arena) = MUTABLE_SV(SvANY(arena)))                                   \
      for ((sv) = (arena) + 1; (sv) < (arena) + SvREFCNT(arena); (sv)++)       \
        if (DTRACE_IS_ALIVE(sv))

/* The elements that a container owns.  A stack's may be stale, and the values
 * of the string table are no SVs. */

METER_INLINE Size_t
S_memory_count(pTHX_ SV *sv)
{
    if (SvTYPE(sv) == SVt_PVAV)
        return AvREAL(sv) && AvARRAY(sv) && sv != MUTABLE_SV(PL_curstack)
                   ? (Size_t)(AvFILLp(sv) + 1)
                   : 0;
    return SvTYPE(sv) == SVt_PVHV && HvARRAY(sv) && sv != MUTABLE_SV(PL_strtab)
               ? (Size_t)HvTOTALKEYS(MUTABLE_HV(sv))
               : 0;
}

METER_INLINE bool
S_memory_has_buffer(const SV *sv)
{
    return SvTYPE(sv) >= SVt_PV && SvTYPE(sv) <= SVt_PVMG && !SvROK(sv)
           && SvLEN(sv);
}

METER_INLINE bool
S_memory_is_large_string(const SV *sv)
{
    return S_memory_has_buffer(sv) && SvLEN(sv) >= DTRACE_LARGE_STRING;
}

static const char *
S_memory_buffer_of(SV *sv)
{
    STRLEN offset;

    SvOOK_offset(sv, offset);
    return SvPVX_const(sv) - offset;
}

/* Whether a value counts as part of what refers to it, having no samples. */

METER_INLINE bool
S_memory_is_part(pTHX_ SV *sv)
{
    if (SvOBJECT(sv))
        return FALSE;
    if (SvTYPE(sv) == SVt_PVAV || SvTYPE(sv) == SVt_PVHV)
        return !S_memory_count(aTHX_ sv);
    return SvTYPE(sv) != SVt_PVCV;
}

/* A value without its elements.  Sharers of a buffer each have their share. */

static uint64_t
S_memory_shell(SV *sv)
{
    uint64_t bytes = sizeof(SV);

    switch (SvTYPE(sv)) {
    case SVt_NULL:
    case SVt_IV:
    case SVt_NV:
        return bytes;
    case SVt_PVAV:
        if (AvALLOC(sv))
            bytes += (AvARRAY(sv) - AvALLOC(sv) + AvMAX(sv) + 1) * sizeof(SV *);
        return bytes + sizeof(XPVAV);
    case SVt_PVHV:
        if (HvARRAY(sv))
            bytes += (HvMAX(sv) + 1) * sizeof(HE *);
        return bytes + sizeof(XPVHV);
    case SVt_PVCV:
        return bytes + sizeof(XPVCV);
    case SVt_REGEXP:
        return bytes + sizeof(regexp);
    case SVt_PVGV:
        return bytes + sizeof(XPVGV) + sizeof(GP);
    case SVt_PV:
        bytes += sizeof(XPV) - STRUCT_OFFSET(XPV, xpv_cur);
        break;
    case SVt_PVIV:
    case SVt_PVNV:
        bytes += (SvTYPE(sv) == SVt_PVIV ? sizeof(XPVIV) : sizeof(XPVNV))
                 - STRUCT_OFFSET(XPV, xpv_cur);
        break;
    default:
        bytes += sizeof(XPVMG);
    }
    if (!S_memory_has_buffer(sv) || SvLEN(sv) >= DTRACE_LARGE_STRING)
        return bytes;
#  ifdef PERL_COPY_ON_WRITE
    if (SvIsCOW(sv))
        return bytes + SvLEN(sv) / (CowREFCNT(sv) + 1U);
#  endif
    return bytes + SvLEN(sv);
}

METER_INLINE uint64_t
S_memory_share(uint64_t bytes, Size_t sharers)
{
    return LIKELY(sharers <= 1) ? bytes : bytes / sharers;
}

static void
S_memory_add_elements(pTHX_ dtrace_size *size, SV *const *elements,
                      Size_t count)
{
    while (count--) {
        SV *const sv = *elements++;

        if (!DTRACE_IS_ALIVE(sv) || !S_memory_is_part(aTHX_ sv))
            continue;
        size->bytes += S_memory_share(S_memory_shell(sv), SvREFCNT(sv));
        if (SvROK(sv) && !SvWEAKREF(sv) && DTRACE_IS_ALIVE(SvRV(sv))) {
            SV *const referent = SvRV(sv);

            if (S_memory_is_part(aTHX_ referent))
                size->bytes += S_memory_share(S_memory_shell(referent),
                                              SvREFCNT(referent));
            else
                size->references++;
        }
    }
}

/* How many hashes have this very key. */

METER_INLINE Size_t
S_memory_key_users(const HV *hv, const HEK *key)
{
    const char *const shared =
        (const char *)key - STRUCT_OFFSET(struct shared_he, shared_he_hek);

    return HvSHAREKEYS(hv) && !(HEK_FLAGS(key) & HVhek_NOTSHARED)
               ? ((const struct shared_he *)(const void *)shared)
                     ->shared_he_he.he_valu.hent_refcount
               : 1;
}

static PAD *
S_memory_pad(CV *cv, SSize_t depth)
{
    const PADLIST *const pads = CvISXSUB(cv) ? NULL : CvPADLIST(cv);
    PAD *const pad =
        pads && depth <= PadlistMAX(pads) ? PadlistARRAY(pads)[depth] : NULL;

    return DTRACE_IS_ALIVE(pad) && PadARRAY(pad) ? pad : NULL;
}

/* A value with its keys, and with those elements that are parts of it. */

static dtrace_size
S_memory_size(pTHX_ SV *sv)
{
    const Size_t count = S_memory_count(aTHX_ sv);
    dtrace_size size = { 0, 0 };
    const HE *entry;
    PAD *pad;
    Size_t i;

    if (SvTYPE(sv) == SVt_PVCV && (pad = S_memory_pad(MUTABLE_CV(sv), 1))
        && PadMAX(pad) + 1 < DTRACE_LARGE_COUNT) {
        size = S_memory_size(aTHX_ MUTABLE_SV(pad));
        size.bytes += sizeof(PADLIST) + 2 * sizeof(PAD *);
    }
#  ifdef ObjectFIELDS
    if (SvTYPE(sv) == SVt_PVOBJ && ObjectFIELDS(sv)) {
        size.bytes = (ObjectMAXFIELD(sv) + 1) * sizeof(SV *);
        S_memory_add_elements(aTHX_ & size, ObjectFIELDS(sv),
                              ObjectMAXFIELD(sv) + 1);
    }
#  endif
    size.bytes += S_memory_shell(sv);
    if (SvTYPE(sv) == SVt_PVAV)
        S_memory_add_elements(aTHX_ & size, AvARRAY(sv), count);
    for (i = 0; count && SvTYPE(sv) == SVt_PVHV && i <= HvMAX(sv); i++) {
        for (entry = HvARRAY(sv)[i]; entry; entry = HeNEXT(entry)) {
            const HEK *const key = HeKEY_hek(entry);

            size.bytes +=
                sizeof(HE)
                + S_memory_share(sizeof(struct shared_he) + HEK_LEN(key),
                                 S_memory_key_users(MUTABLE_HV(sv), key));
            S_memory_add_elements(aTHX_ & size, &HeVAL(entry), 1);
        }
    }
    return size;
}

/* The buffer has DTRACE_TEXT_MAX bytes. */

static const char *
S_memory_class(SV *sv, char *buffer)
{
    if (SvOBJECT(sv)) {
        S_dtrace_copy_text(buffer, S_dtrace_stash_text(SvSTASH(sv)));
        return buffer;
    }
    return SvTYPE(sv) == SVt_PVAV   ? "ARRAY"
           : SvTYPE(sv) == SVt_PVHV ? "HASH"
           : SvTYPE(sv) == SVt_PVCV ? "CODE"
                                    : "SCALAR";
}

static void
S_memory_weigh(pTHX_ struct meter_entry *sample)
{
    SV *const sv = INT2PTR(SV *, PTR2UV(sample->address));

    if (!DTRACE_IS_ALIVE(sv) || S_memory_is_part(aTHX_ sv))
        meter_revise(sample, METER_UNCOUNTED, sample->bytes);
    else if (S_memory_count(aTHX_ sv) < DTRACE_LARGE_COUNT)
        meter_revise(sample, METER_LIVE, S_memory_size(aTHX_ sv).bytes);
    else {
        sample->flags = DTRACE_WAS_LARGE;
        meter_revise(sample, METER_LIVE, 0);
    }
}

/* Notes what is large already; and while there is plenty of room, what may soon
 * be, so that it will not seem to have grown from nothing. */

static void
S_memory_take_baseline(pTHX_ dtrace_memory *memory)
{
    bool is_whole = TRUE;
    SV *arena, *sv;

    DTRACE_EACH_VALUE(arena, sv)
    {
        const Size_t count = S_memory_count(aTHX_ sv);
        const bool is_string = S_memory_is_large_string(sv);
        struct meter_entry *note;

        if (!is_string && count < DTRACE_LARGE_COUNT
            && (count < DTRACE_LARGE_COUNT / 4
                || memory->notes.count > METER_MOST_ENTRIES / 4))
            continue;
        note = meter_entry_for(
            &memory->notes,
            is_string ? DTRACE_BUFFER_KEY(S_memory_buffer_of(sv)) : sv);
        if (!note)
            is_whole = FALSE;
        else if (!(note->flags & DTRACE_NEW_BUFFER)) {
            note->weight = (uint32_t)count;
            note->bytes = is_string ? SvCUR(sv) : S_memory_size(aTHX_ sv).bytes;
        }
    }
    if (!is_whole)
        meter_lose(METER_LOST_CENSUS);
    memory->has_baseline = TRUE;
}

/* Whether a value is large and has grown.  An op's target keeps its last result
 * but cannot leak, and strings that share a buffer count once. */

static bool
S_memory_gain(pTHX_ dtrace_memory *memory, SV *sv, struct meter_entry *gain)
{
    const Size_t count = S_memory_count(aTHX_ sv);
    const struct meter_entry *note;
    dtrace_size size = { 0, 0 };

    if (count >= DTRACE_LARGE_COUNT) {
        gain->address = sv;
        size = S_memory_size(aTHX_ sv);
    }
    else if (S_memory_is_large_string(sv) && SvPOKp(sv) && !SvPADTMP(sv)) {
        gain->address = DTRACE_BUFFER_KEY(S_memory_buffer_of(sv));
        size.bytes = SvCUR(sv);
    }
    else
        return FALSE;

    note = meter_find(&memory->notes, gain->address);
    if (note ? size.bytes <= note->bytes
             : memory->notes.count >= METER_MOST_ENTRIES)
        return FALSE;
    gain->place = note ? note->place : NULL;
    gain->bytes = size.bytes - (note ? note->bytes : 0);
    gain->weight = !count                 ? 1
                   : !note                ? (uint32_t)count
                   : count > note->weight ? (uint32_t)count - note->weight
                                          : 0;
    /* A holder has the values that references lead to from their samples. */
    gain->next = count ? (uint32_t)((uint64_t)gain->weight
                                    * (count - size.references) / count)
                       : 1;
    return (gain->weight || gain->bytes >= DTRACE_LARGE_STRING)
           && !meter_find(&memory->grown, gain->address);
}

static void
S_memory_find_growth(pTHX_ struct meter_lane *lane, dtrace_memory *memory)
{
    char buffer[DTRACE_TEXT_MAX];
    bool is_whole = memory->notes.count < METER_MOST_ENTRIES;
    struct meter_entry gain, *entry;
    SV *arena, *sv;

    DTRACE_EACH_VALUE(arena, sv)
    {
        if (!S_memory_gain(aTHX_ memory, sv, &gain))
            continue;
        meter_count_growth(lane, &memory->findings, gain.place,
                           S_memory_class(sv, buffer), gain.weight, gain.bytes);
        if ((entry = meter_entry_for(&memory->grown, gain.address))) {
            entry->weight = gain.next;
            entry->bytes = gain.bytes;
        }
        else
            is_whole = FALSE;
    }
    if (!is_whole)
        meter_lose(METER_LOST_CENSUS);
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
