/*    dtrace_meter.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Perl's side of the meter, which counts the calls that the sub and XS probes
 * report.  Included by dtrace_probes.c.
 */

#if PERL_DTRACE_HAS_JOBS
#  define METER_JOBS 0x701 /* METER_CALLS, _SPANS, _MEMORY and _CHURN */
#else
#  define METER_JOBS 1 /* METER_CALLS */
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

#include "dtrace_calls.c"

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
