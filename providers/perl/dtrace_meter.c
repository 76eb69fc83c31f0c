/*    dtrace_meter.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Perl's side of the meter, which counts the calls that the sub and XS probes
 * report.  Included by dtrace_probes.c.
 *
 * A frame's place is its stackinfo, and its level comes from its context.  A
 * stack's id is its lowest stackinfo, so each coroutine has its own.
 */

#if PERL_DTRACE_HAS_JOBS
#  define METER_JOBS 0x701
#else
#  define METER_JOBS 1
#endif
#define METER_IS_LOUD(job) ((job) == METER_CALLS || (job) == METER_SPANS)
#define METER_MAILBOX      PL_dtrace_mailbox
#define METER_BELL         PL_dtrace_guards.at.bell
#define METER_CALL_BELL    PL_dtrace_guards.at.unwind_bell
#define METER_MEMORY_BELL  PL_dtrace_guards.at.memory_bell
#define METER_CHURN_BELL   PL_dtrace_guards.at.churn_bell
#define METER_BELLS_TEXT                                                       \
  "PL_dtrace_guards + 4, PL_dtrace_guards + 13, PL_dtrace_guards + 14, "       \
  "PL_dtrace_guards + 15"

#define METER_AFTER_FORK S_meter_after_fork

static void S_meter_after_fork(void);
static void S_memory_chores(pTHX_ unsigned chores);
static void S_span_sub_entry(pTHX_ CV *cv);
static void S_span_sub_return(pTHX);
static void S_span_xs(pTHX_ CV *cv, int flags);
static void S_span_unwind(pTHX_ I32 cxix);

#define DTRACE_HAS_SPANS UNLIKELY(meter.job == METER_SPANS)

#include "meter.c"

STATIC_ASSERT_DECL(offsetof(union dtrace_guards, at.bell) == 4
                   && offsetof(union dtrace_guards, at.unwind_bell) == 13
                   && offsetof(union dtrace_guards, at.memory_bell) == 14
                   && offsetof(union dtrace_guards, at.churn_bell) == 15);

#ifdef MULTIPLICITY
#  define DTRACE_OWNER   aTHX
#  define DTRACE_IS_MAIN (aTHX == PL_curinterp)
#else
#  define DTRACE_OWNER   (&PL_dtrace_guards)
#  define DTRACE_IS_MAIN TRUE
#endif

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

/* At a call, where no value is half made. */

METER_APART void
S_meter_do_chores(pTHX)
{
    const unsigned chores = meter_take_chores(DTRACE_OWNER);
    dSAVE_ERRNO;

    if (chores && meter.job == METER_MEMORY)
        S_memory_chores(aTHX_ chores);
    RESTORE_ERRNO;
}

METER_APART void
S_meter_enter_slowly(pTHX_ CV *cv, I32 level)
{
    /* One XS sub can call another at the same level. */
    struct meter_lane *const lane = S_meter_settle(aTHX_(level - 1) | 1);

    if (lane) {
        S_meter_open(lane, cv, PL_curstackinfo, level, FALSE);
        meter_end(lane);
    }
    else if (meter.job >= METER_SPANS)
        S_meter_do_chores(aTHX);
    /* The call that has started the meter may be a span's. */
    if (DTRACE_HAS_SPANS && !(level & 1))
        S_span_sub_entry(aTHX_ cv);
}

METER_INLINE bool
S_meter_try_enter(pTHX_ uint64_t key, bool is_xs)
{
    struct meter_lane *const lane = meter_try_begin(DTRACE_OWNER, METER_CALLS);
    const PERL_SI *const si = PL_curstackinfo;
    const I32 level = DTRACE_SUB_LEVEL(si->si_cxix) + is_xs;
    bool entered;

    if (UNLIKELY(!lane))
        return FALSE;
    entered =
        LIKELY(LIKELY(lane->top->place == si) ? lane->top->level < level
                                              : lane->top->place == si->si_prev)
        && meter_quick_enter(lane, key, si, level);
    meter_end(lane);
    return entered;
}

#define DTRACE_IS_TOP(lane, si, wanted)                                        \
  ((lane)->top->place == (si) && (lane)->top->level == (wanted))

/* Without a frame, it has returned already, or was jumped over. */

METER_APART void
S_meter_leave_slowly(pTHX_ const PERL_SI *si, I32 level)
{
    struct meter_lane *const lane =
        si == PL_curstackinfo && level <= DTRACE_XS_LEVEL(si->si_cxix)
            ? S_meter_settle(aTHX_ level)
            : NULL;

    if (lane) {
        if (DTRACE_IS_TOP(lane, si, level))
            meter_leave(lane);
        meter_end(lane);
    }
}

METER_INLINE void
S_meter_leave(pTHX_ const PERL_SI *si, I32 level)
{
    struct meter_lane *const lane = meter_try_begin(DTRACE_OWNER, METER_CALLS);

    if (LIKELY(lane)) {
        if (LIKELY(DTRACE_IS_TOP(lane, si, level))) {
            meter_quick_leave(lane);
            meter_end(lane);
            return;
        }
        meter_end(lane);
    }
    S_meter_leave_slowly(aTHX_ si, level);
}

/* Apart, so that the usual case has few enough values to save no registers. */

METER_APART void
S_meter_enter_any_sub(pTHX)
{
    CV *const cv = CX_CUR()->blk_sub.cv;

    if (!S_meter_try_enter(aTHX_ S_meter_key(cv, FALSE), FALSE))
        S_meter_enter_slowly(aTHX_ cv, DTRACE_SUB_LEVEL(cxstack_ix));
}

void
Perl_dtrace_meter_entry(pTHX_ CV *cv)
{
    const void *lasting;

    if (DTRACE_HAS_SPANS)
        S_span_sub_entry(aTHX_ cv);
    else if (UNLIKELY(!(lasting = S_meter_lasting_name(cv))
                      || !S_meter_try_enter(
                          aTHX_ meter_fold(S_meter_body(cv), PTR2UV(lasting)),
                          FALSE)))
        S_meter_enter_any_sub(aTHX);
}

void
Perl_dtrace_meter_return(pTHX)
{
    if (DTRACE_HAS_SPANS)
        S_span_sub_return(aTHX);
    else
        S_meter_leave(aTHX_ PL_curstackinfo, DTRACE_SUB_LEVEL(cxstack_ix));
}

void
Perl_dtrace_meter_goto(pTHX)
{
    if (CxTYPE(CX_CUR()) == CXt_SUB) /* and not a format */
        Perl_dtrace_meter_entry(aTHX_ CX_CUR()->blk_sub.cv);
}

void
Perl_dtrace_meter_callback_entry(pTHX)
{
    if (S_dtrace_starts_callback(aTHX))
        Perl_dtrace_meter_entry(aTHX_ CX_CUR()->blk_sub.cv);
}

void
Perl_dtrace_meter_callback_return(pTHX)
{
    const I32 level = DTRACE_SUB_LEVEL(cxstack_ix);
    struct meter_lane *lane;

    if (DTRACE_HAS_SPANS && S_dtrace_in_callback(aTHX))
        S_span_sub_return(aTHX);
    if (DTRACE_HAS_SPANS || !S_dtrace_in_callback(aTHX)
        || !(lane = S_meter_settle(aTHX_ level)))
        return;
    if (!DTRACE_IS_TOP(lane, PL_curstackinfo, level))
        S_meter_open(lane, CX_CUR()->blk_sub.cv, PL_curstackinfo, level,
                     S_dtrace_runs_core_loop(aTHX));
    if (DTRACE_IS_TOP(lane, PL_curstackinfo, level))
        meter_leave(lane);
    meter_end(lane);
}

void
Perl_dtrace_meter_xs(pTHX_ CV *cv, int flags)
{
    const PERL_SI *const si = PL_curstackinfo;
    const I32 level = DTRACE_XS_LEVEL(si->si_cxix);

    if (!DTRACE_HAS_SPANS
        && !S_meter_try_enter(aTHX_ S_meter_key(cv, TRUE), TRUE))
        S_meter_enter_slowly(aTHX_ cv, level);
    if (DTRACE_HAS_SPANS) {
        S_span_xs(aTHX_ cv, flags);
        return;
    }
    if (UNLIKELY(PERL_DTRACE_XS_ENABLED()))
        Perl_dtrace_call_xs(aTHX_ cv, flags);
    else
        DTRACE_INVOKE_XS(cv);
    if (LIKELY(METER_BELL))
        S_meter_leave(aTHX_ si, level);
}

METER_APART void
S_meter_unwind_slowly(pTHX_ I32 level)
{
    struct meter_lane *const lane = S_meter_settle(aTHX_ level);

    if (lane)
        meter_end(lane);
}

/* Closes the XS calls that were made in context cxix or above. */

void
Perl_dtrace_meter_unwind(pTHX_ I32 cxix)
{
    struct meter_lane *const lane = meter_try_begin(DTRACE_OWNER, METER_CALLS);
    const I32 level = DTRACE_SUB_LEVEL(cxix);

    if (LIKELY(lane)) {
        const bool is_settled =
            lane->top->place == PL_curstackinfo && lane->top->level <= level;

        meter_end(lane);
        if (LIKELY(is_settled))
            return;
    }
    if (DTRACE_HAS_SPANS)
        S_span_unwind(aTHX_ cxix);
    else
        S_meter_unwind_slowly(aTHX_ level);
}

/* A child of fork may never make a call, so its time needs a place at once.
 * One that system() or an XS module forks may be in no state to be looked at.
 */

static void
S_meter_after_fork(void)
{
    dTHX;

#ifdef MULTIPLICITY
    if (!aTHX)
        return;
#endif
    if (meter_is_timing() && PL_op && PL_op->op_type == OP_FORK)
        S_meter_unwind_slowly(aTHX_ DTRACE_SUB_LEVEL(cxstack_ix));
}

#define DTRACE_PR_SET_SECCOMP 22

/* The call may install a seccomp filter, after which joining could be fatal,
 * and so could reading the CPU clock. */

void
Perl_dtrace_meter_syscall(unsigned long number, unsigned long first)
{
    meter_read_mail(METER_RUNG);
    if (number == SYS_seccomp
        || (number == SYS_prctl && first == DTRACE_PR_SET_SECCOMP))
        __atomic_fetch_or(&meter.ticket.flags, METER_NO_CPU_CLOCK,
                          __ATOMIC_RELAXED);
}

void
Perl_dtrace_meter_exec(void)
{
    meter_before_exec(environ);
}

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
