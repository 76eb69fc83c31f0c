/*    dtrace_churn.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Work that is done over and over.
 * Included by dtrace_probes.c.
 *
 * An event's cost is the time between its two hooks, less that of the events
 * inside it and of counting them.
 */

#if PERL_DTRACE_HAS_JOBS

#  ifdef PERL_DTRACE_METER
#    include "meter_churn.c"
#  endif

/* The time that this thread's finished events have taken, and the exception
 * that is on its way to an eval. */
static DTRACE_PER_THREAD U64 dtrace_charged;
static DTRACE_PER_THREAD dtrace_timer dtrace_unwinding;

static U64
S_dtrace_now(void)
{
#  ifdef CLOCK_MONOTONIC
    struct timespec now;

    if (clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        return (U64)now.tv_sec * 1000000000 + (U64)now.tv_nsec;
#  endif
    return 1;
}

void
Perl_dtrace_start(dtrace_timer *timer)
{
    timer->tally = NULL;
    timer->charged = dtrace_charged;
    timer->start = S_dtrace_now();
}

static U64
S_dtrace_cost(const dtrace_timer *timer)
{
    const U64 elapsed = S_dtrace_now() - timer->start;
    const U64 inside = dtrace_charged - timer->charged;

    return inside < elapsed ? elapsed - inside : 0;
}

#  ifdef PERL_DTRACE_METER

static bool
S_dtrace_is_loading_module(pTHX)
{
    dtrace_catcher eval = S_dtrace_catcher(PL_curstackinfo, cxstack_ix);

    for (; eval.si; eval = S_dtrace_catcher(eval.si, eval.cxix - 1)) {
        const SV *const name =
            eval.si->si_cxstack[eval.cxix].blk_eval.old_namesv;

        if (name && SvPOKp(name)
            && memENDs(SvPVX_const(name), SvCUR(name), ".pm"))
            return TRUE;
    }
    return FALSE;
}

/* No frame tells that the main program is still being compiled. */

static const struct meter_node *
S_dtrace_place(pTHX_ struct meter_lane *lane, const COP *cop)
{
    const bool is_early = PL_phase < PERL_PHASE_RUN;
    const struct meter_node *place;

    if (meter_churn_is_crowded()
        && (is_early || S_dtrace_is_loading_module(aTHX)))
        return meter_churn_startup(lane, lane->tables.root);
    place = S_meter_here(aTHX_ lane, cop);
    return is_early ? meter_churn_startup(lane, place) : place;
}

#  endif

/* Counts an event at the statement COP, or else at the current one. */

static void
S_dtrace_count(pTHX_ dtrace_timer *timer, const COP *cop, const char *kind,
               const char *subject)
{
#  ifdef PERL_DTRACE_METER
    struct meter_lane *lane;

    if (!METER_CHURN_BELL || !meter_wants(METER_CHURN)
        || !(lane = meter_begin(DTRACE_OWNER, METER_CHURN)))
        return;
    timer->tally = meter_churn_count(lane, S_dtrace_place(aTHX_ lane, cop),
                                     kind, subject, 0);
    timer->era = meter_churn_era(lane);
    meter_end(lane);
#  else
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(timer);
    PERL_UNUSED_ARG(cop);
    PERL_UNUSED_ARG(kind);
    PERL_UNUSED_ARG(subject);
#  endif
}

/* Takes the time since the start, which went on counting, off every clock. */

static void
S_dtrace_restart(dtrace_timer *timer)
{
    const U64 now = S_dtrace_now();

    timer->charged = dtrace_charged += now - timer->start;
    timer->start = now;
}

static void
S_dtrace_charge(pTHX_ const dtrace_timer *timer, U64 cost)
{
#  ifdef PERL_DTRACE_METER
    meter_churn_charge(DTRACE_OWNER, timer->tally, timer->era, cost);
#  else
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(cost);
#  endif
    dtrace_charged = timer->charged + (S_dtrace_now() - timer->start);
}

void
Perl_dtrace_stop(pTHX_ const dtrace_timer *timer)
{
    S_dtrace_charge(aTHX_ timer, S_dtrace_cost(timer));
}

/* Fills a buffer of DTRACE_TEXT_MAX bytes, and returns the line. */

static int
S_dtrace_copy_place(char *file, const COP *cop)
{
    S_dtrace_copy_text(file, S_dtrace_pv_text(cop ? CopFILE(cop) : NULL));
    return cop && CopLINE(cop) != NOLINE ? (int)CopLINE(cop) : 0;
}

/* The start of a text, which takes at most SIZE bytes when it is copied. */

static dtrace_text
S_dtrace_opening(const char *pv, STRLEN len, STRLEN size)
{
    dtrace_text text = S_dtrace_pv_text(NULL);

    text.pv = pv;
    text.len = len;
    if (len >= size / 3) { /* a byte can become three */
        text.len = size / 3 - 1;
        while (text.len && UTF8_IS_CONTINUATION(pv[text.len]))
            text.len--;
    }
    return text;
}

static void
S_dtrace_count_clear(pTHX_ dtrace_timer *timer, const char *package,
                     const char *reason)
{
    char subject[DTRACE_TEXT_MAX + sizeof("(all packages, by )")];
    const bool is_isa = *reason == 'i', is_global = *reason == 'g';

    my_strlcpy(subject,
               is_isa      ? "@"
               : is_global ? "(all packages, by "
                           : "",
               sizeof(subject));
    my_strlcat(subject, package, sizeof(subject));
    my_strlcat(subject,
               is_isa      ? "::ISA"
               : is_global ? ")"
                           : "",
               sizeof(subject));
    S_dtrace_count(aTHX_ timer, NULL, "method", subject);
}

/* With no TIMER, there is no work to time.  Perl has no stack yet while it is
 * constructed, and tears down every package at its end. */

void
Perl_dtrace_clear(pTHX_ dtrace_timer *timer, HV *stash, const char *reason)
{
    char buffers[2][DTRACE_TEXT_MAX];
    const char *const package = buffers[0];
    const char *const file = buffers[1];
    dtrace_timer untimed;
    dSAVE_ERRNO;

    if (!PL_curstackinfo || PL_phase == PERL_PHASE_CONSTRUCT
        || PL_phase == PERL_PHASE_DESTRUCT)
        return;
    if (!timer)
        timer = &untimed;
    Perl_dtrace_start(timer);
    S_dtrace_copy_text(buffers[0], S_dtrace_stash_text(stash));
    if (PERL_METHOD_CACHE_CLEAR_ENABLED()) {
        const int line = S_dtrace_copy_place(buffers[1], PL_curcop);

        reason = S_dtrace_touch(reason);
        PERL_METHOD_CACHE_CLEAR(package, reason, file, line);
    }
    if (PERL_DTRACE_CHURN_METERED())
        S_dtrace_count_clear(aTHX_ timer, package, reason);
    S_dtrace_restart(timer);
    RESTORE_ERRNO;
}

/* As for caller(), the statement may be one that was optimised away. */

static const COP *
S_dtrace_running_cop(pTHX)
{
    const COP *const closest =
        closest_cop(PL_curcop, OpSIBLING(PL_curcop), PL_op, FALSE);

    return closest ? closest : PL_curcop;
}

void
Perl_dtrace_regex(pTHX_ dtrace_timer *timer, REGEXP *re)
{
    const long cost = (long)S_dtrace_cost(timer);
    const COP *const cop = S_dtrace_running_cop(aTHX);
    char buffers[2][DTRACE_TEXT_MAX];
    const char *const source = buffers[0] + 1;
    const char *const file = buffers[1];
    char *end;
    dSAVE_ERRNO;

    end = S_dtrace_copy_text(
        buffers[0] + 1,
        S_dtrace_opening(RX_WRAPPED(re) ? RX_PRECOMP(re) : "",
                         RX_WRAPPED(re) ? RX_PRELEN(re) : 0, 512));
    if (PERL_REGEX_COMPILE_ENABLED()) {
        const int line = S_dtrace_copy_place(buffers[1], cop);

        PERL_REGEX_COMPILE(source, file, line, cost);
    }
    buffers[0][0] = end[-1] = '/';
    *end = '\0';
    S_dtrace_count(aTHX_ timer, cop, "regex", buffers[0]);
    S_dtrace_charge(aTHX_ timer, cost);
    RESTORE_ERRNO;
}

void
Perl_dtrace_eval_begin(pTHX_ dtrace_eval *eval, SV *sv)
{
    const bool is_text = cBOOL(SvPOKp(sv));
    dSAVE_ERRNO;

    Perl_dtrace_start(&eval->timer);
    eval->cop = S_dtrace_running_cop(aTHX);
    S_dtrace_copy_text(eval->source,
                       S_dtrace_opening(is_text ? SvPVX_const(sv) : "",
                                        is_text ? SvCUR(sv) : 0,
                                        sizeof(eval->source)));
    S_dtrace_count(aTHX_ & eval->timer, eval->cop, "eval", eval->source);
    S_dtrace_restart(&eval->timer);
    RESTORE_ERRNO;
}

void
Perl_dtrace_eval_end(pTHX_ const dtrace_eval *eval)
{
    const long cost = (long)S_dtrace_cost(&eval->timer);
    dSAVE_ERRNO;

    if (PERL_EVAL_STRING_ENABLED()) {
        char buffer[DTRACE_TEXT_MAX];
        const char *const source = eval->source;
        const char *const file = buffer;
        const int line = S_dtrace_copy_place(buffer, eval->cop);

        PERL_EVAL_STRING(source, file, line, cost);
    }
    S_dtrace_charge(aTHX_ & eval->timer, cost);
    RESTORE_ERRNO;
}

/* ORIGIN is NULL if the exception is not new.  Then it carries on the time of
 * the one whose handler throws it, and otherwise has none. */

static void
S_dtrace_count_exception(pTHX_ const COP *origin, const char *summary)
{
    if (origin) {
        const I32 top = cxstack_ix;

        Perl_dtrace_start(&dtrace_unwinding);
        /* The stack is to end at the origin, and not in croak(). */
        cxstack_ix = DTRACE_LAST_THROWN->origin_cxix;
        S_dtrace_count(aTHX_ & dtrace_unwinding, origin, "exception", summary);
        cxstack_ix = top;
        S_dtrace_restart(&dtrace_unwinding);
    }
    else if (!S_dtrace_is_inside(aTHX_ PERLSI_DIEHOOK, NULL))
        dtrace_unwinding.start = 0;
}

void
Perl_dtrace_caught(pTHX)
{
    if (dtrace_unwinding.start)
        Perl_dtrace_stop(aTHX_ & dtrace_unwinding);
    dtrace_unwinding.start = 0;
}

#else

static void
S_dtrace_count_exception(pTHX_ const COP *origin, const char *summary)
{
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(origin);
    PERL_UNUSED_ARG(summary);
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
