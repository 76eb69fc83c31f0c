/*    dtrace_calls.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Keeps the meter's frames in step with Perl's contexts.  Included by
 * dtrace_meter.c.
 *
 * A frame's place is its stackinfo, and its level comes from its context.  A
 * stack's id is its lowest stackinfo, so each coroutine has its own.
 */

/* An XS sub has no context, so it comes between the current one and the next.
 */
#define DTRACE_SUB_LEVEL(cxix) (2 * (cxix) + 2)
#define DTRACE_XS_LEVEL(cxix)  (2 * (cxix) + 3)

/* Reads backwards in whole words; the last can reach into the HEK's header. */

METER_INLINE uint64_t
S_meter_mix_hek(uint64_t hash, const HEK *hek)
{
    const char *at;

    if (UNLIKELY(!hek))
        return meter_mix(hash, 0);
    at = HEK_KEY(hek) + HEK_LEN(hek);
    do {
        at -= sizeof(uint64_t);
        hash = meter_mix(hash, meter_word(at));
    } while (at > HEK_KEY(hek));
    return hash;
}

/* No one address will do for a sub: closures are many CVs with one body, a sub
 * can be renamed, and memory is used again.  A body is known by its first op
 * and by the serial number that its padlists share. */

METER_INLINE uint64_t
S_meter_body(const CV *cv)
{
    return PTR2UV(CvSTART(cv)) ^ (uint64_t)CvPADLIST(cv)->xpadl_id << 32;
}

/* Most Perl subs keep the glob or name that they were compiled with for as long
 * as their body lives, so that its address does for the names.  Otherwise this
 * is NULL. */

METER_INLINE const void *
S_meter_lasting_name(const CV *cv)
{
    const GV *const gv = ((XPVCV *)MUTABLE_PTR(SvANY(cv)))->xcv_gv_u.xcv_gv;

    if (CvNAMED(cv))
        return CvNAME_HEK((CV *)cv);
    if (UNLIKELY(CvFLAGS(cv) & (CVf_CVGV_RC | CVf_CLONED)) && !CvANON(cv))
        return NULL;
    return LIKELY(gv && SvFLAGS(gv) & SVpgv_GP && GvGP(gv)) ? GvEGV(gv) : NULL;
}

METER_INLINE uint64_t
S_meter_key(CV *cv, bool is_xs)
{
    const void *const lasting = is_xs ? NULL : S_meter_lasting_name(cv);
    const HEK *name;
    uint64_t hash;
    HV *stash;

    if (is_xs)
        hash = meter_mix(meter_mix(0, PTR2UV(CvFILE(cv))), PTR2UV(CvXSUB(cv)));
    else
        hash = meter_mix(0, S_meter_body(cv));
    if (lasting)
        return meter_fold(S_meter_body(cv), PTR2UV(lasting));
    name = S_dtrace_sub_hek(cv, &stash);
    return S_meter_mix_hek(S_meter_mix_hek(hash, name),
                           S_dtrace_stash_hek(stash));
}

static const char *
S_meter_name(struct meter_lane *lane, const void *subject)
{
    CV *const cv = INT2PTR(CV *, PTR2UV(subject));
    char texts[3][DTRACE_TEXT_MAX];
    dtrace_names names;

    S_dtrace_name_sub(cv, &names);
    S_dtrace_copy_text(texts[0], names.name);
    S_dtrace_copy_text(texts[1], names.package);
    S_dtrace_copy_text(texts[2], names.file);
    return meter_name(lane, CvISXSUB(cv) ? METER_NATIVE : 0,
                      (int32_t)names.line, texts[0], texts[1], texts[2]);
}

static bool
S_meter_open(struct meter_lane *lane, CV *cv, const PERL_SI *si, I32 level,
             bool adopted)
{
    return cBOOL(meter_enter(lane, S_meter_key(cv, cBOOL(CvISXSUB(cv))),
                             S_meter_name, cv, si, level, adopted));
}

/* Takes in the running subs, from stackinfo si up to context cxix of the
 * current one.  A destructor can run while a context's CV is half freed. */

static void
S_meter_adopt(pTHX_ struct meter_lane *lane, const PERL_SI *si, I32 cxix)
{
    for (; si; si = si == PL_curstackinfo ? NULL : si->si_next) {
        const I32 last = si == PL_curstackinfo ? cxix : si->si_cxix;
        I32 i;

        for (i = 0; i <= last; i++) {
            const PERL_CONTEXT *const cx = &si->si_cxstack[i];
            CV *const cv = S_dtrace_is_call(cx) ? cx->blk_sub.cv : NULL;

            if (cv && SvREFCNT(cv) && SvTYPE(cv) == SVt_PVCV && CvDEPTH(cv)
                && !CvISXSUB(cv) && CvPADLIST(cv)
                && !S_meter_open(lane, cv, si, DTRACE_SUB_LEVEL(i), TRUE))
                return;
        }
    }
}

static void
S_meter_release(pTHX_ void *unused)
{
    PERL_UNUSED_ARG(unused);
    meter_release(DTRACE_OWNER);
    if (DTRACE_IS_MAIN)
        meter_settle_debts();
}

/* Lets the next thread have this one's lane.  A clone inherits the request. */

static void
S_meter_release_at_exit(pTHX)
{
    I32 i;
    dSAVE_ERRNO;

    for (i = 0; i < PL_exitlistlen; i++) {
        if (PL_exitlist[i].fn == S_meter_release)
            return;
    }
    if (PL_phase != PERL_PHASE_DESTRUCT)
        call_atexit(S_meter_release, NULL);
    RESTORE_ERRNO;
}

/* The stackinfo that is the top frame's place, or else the lowest one.  When
 * there is no room for frames that can be far below, so the lane remembers the
 * last one that had it far below. */

#define DTRACE_FAR 16

static const PERL_SI *
S_meter_find_place(struct meter_lane *lane, const PERL_SI *from)
{
    const PERL_SI *const place = (const PERL_SI *)lane->top->place;
    const PERL_SI *si = from;
    const PERL_SI *above = from->si_next;
    bool is_known = FALSE;
    size_t steps;

    for (steps = 0; si != place && si->si_prev; steps++) {
        is_known |= above && above == lane->hints[1] && place == lane->hints[0];
        above = si;
        si = is_known && steps > DTRACE_FAR ? place : si->si_prev;
    }
    if (si == place && steps > DTRACE_FAR) {
        lane->hints[0] = place;
        lane->hints[1] = from;
    }
    return si;
}

/* Starts an event, with frames for the running calls up to that level of the
 * current stackinfo and no others.  An XS sub that is gone has been unwound. */

static struct meter_lane *
S_meter_settle(pTHX_ I32 level)
{
    struct meter_lane *const lane = meter_begin(DTRACE_OWNER, METER_CALLS);
    const PERL_SI *si = PL_curstackinfo;

    if (!lane) {
        while (si && si->si_type != PERLSI_SIGNAL)
            si = si->si_prev;
        if (!si)
            meter_recover(DTRACE_OWNER, METER_CALLS);
        return NULL;
    }

    for (;;) {
        const struct meter_frame *const top = lane->top;

        si = S_meter_find_place(lane, PL_curstackinfo);
        if (si == top->place && (si != PL_curstackinfo || top->level <= level))
            return lane;
        if (si != top->place && si != lane->stack_id) {
            /* Any other thread is inside its sub for all its life. */
            const bool has_top_level = DTRACE_IS_MAIN && !lane->stack;
            const enum meter_switch found =
                meter_switch(lane, si, DTRACE_OWNER);

            if (found == METER_NO_STACK) {
                meter_end(lane);
                return NULL;
            }
            if (found == METER_NEW_STACK) {
                lane->top->place = si;
                S_meter_release_at_exit(aTHX);
                S_meter_adopt(aTHX_ lane, si, level / 2 - 1);
                if (has_top_level)
                    meter_adopt_thread(lane);
            }
        }
        else if (top->level & 1)
            meter_leave(lane);
        else
            meter_drop(lane);
    }
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
