/*    dtrace_churn.h
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The hooks of dtrace_churn.c.
 * Included by mydtrace.h.
 */

#ifdef PERL_DTRACE_METER
#  define PERL_DTRACE_CHURN_METERED() (PL_dtrace_guards.at.churn_bell != 0)
#else
#  define PERL_DTRACE_CHURN_METERED() 0
#endif

#define PERL_DTRACE_ORIGINS_WANTED()                                           \
  (PERL_EXCEPTION_ENABLED() | PERL_DTRACE_CHURN_METERED())

#ifdef PERL_DTRACE_HOOK

/* It lives on the C stack, and nothing points to it, so a die may abandon it.
 */
typedef struct {
    U64 start; /* 0 if nothing watches */
    U64 charged;
    void *tally;
    UV era;
} dtrace_timer;

typedef struct {
    dtrace_timer timer;
    const COP *cop;
    char source[512]; /* the parser changes and frees the original */
} dtrace_eval;

PERL_DTRACE_HOOK void Perl_dtrace_start(dtrace_timer *timer);
PERL_DTRACE_HOOK void Perl_dtrace_stop(pTHX_ const dtrace_timer *timer);
PERL_DTRACE_HOOK void Perl_dtrace_clear(pTHX_ dtrace_timer *timer, HV *stash,
                                        const char *reason);
PERL_DTRACE_HOOK void Perl_dtrace_regex(pTHX_ dtrace_timer *timer, REGEXP *re);
PERL_DTRACE_HOOK void Perl_dtrace_eval_begin(pTHX_ dtrace_eval *eval, SV *sv);
PERL_DTRACE_HOOK void Perl_dtrace_eval_end(pTHX_ const dtrace_eval *eval);
PERL_DTRACE_HOOK void Perl_dtrace_caught(pTHX);

#  define PERL_DTRACE_CHURN(NAME)                                              \
    UNLIKELY(PERL_DTRACE_CHURN_METERED() | PERL_##NAME##_ENABLED())

/* A pair goes around the work, in one scope.  The first is a declaration. */
#  define PERL_DTRACE_CLEAR_BEGIN(stash, reason)                               \
    dtrace_timer dtrace_clock;                                                 \
    dtrace_clock.start = 0;                                                    \
    PERL_DTRACE_IF(PERL_DTRACE_CHURN(METHOD_CACHE_CLEAR),                      \
                   Perl_dtrace_clear(aTHX_ &dtrace_clock, stash, reason))
#  define PERL_DTRACE_CLEAR_END()                                              \
    PERL_DTRACE_IF(dtrace_clock.start, Perl_dtrace_stop(aTHX_ &dtrace_clock))

#  define PERL_DTRACE_REGEX_BEGIN()                                            \
    dtrace_timer dtrace_clock;                                                 \
    dtrace_clock.start = 0;                                                    \
    PERL_DTRACE_IF(PERL_DTRACE_CHURN(REGEX_COMPILE),                           \
                   Perl_dtrace_start(&dtrace_clock))
#  define PERL_DTRACE_REGEX_END(re, is_new)                                    \
    PERL_DTRACE_IF(dtrace_clock.start && (is_new),                             \
                   Perl_dtrace_regex(aTHX_ & dtrace_clock, re))

#  define PERL_DTRACE_EVAL_BEGIN(sv)                                           \
    dtrace_eval dtrace_source;                                                 \
    dtrace_source.timer.start = 0;                                             \
    PERL_DTRACE_IF(PERL_DTRACE_CHURN(EVAL_STRING),                             \
                   Perl_dtrace_eval_begin(aTHX_ &dtrace_source, sv))
#  define PERL_DTRACE_EVAL_END()                                               \
    PERL_DTRACE_IF(dtrace_source.timer.start,                                  \
                   Perl_dtrace_eval_end(aTHX_ &dtrace_source))

/* An expression, for where PL_sub_generation is raised outside mro_core.c. */
#  define PERL_DTRACE_CLEAR_ALL(stash)                                         \
    (PERL_DTRACE_CHURN(METHOD_CACHE_CLEAR)                                     \
         ? Perl_dtrace_clear(aTHX_ NULL, stash, "global")                      \
         : (void)0)

/* An exception has unwound the stack as far as an eval. */
#  define PERL_DTRACE_CAUGHT()                                                 \
    PERL_DTRACE_IF(PERL_DTRACE_CHURN_METERED(), Perl_dtrace_caught(aTHX))

#else

#  define PERL_DTRACE_CLEAR_BEGIN(stash, reason) NOOP
#  define PERL_DTRACE_CLEAR_END()                NOOP
#  define PERL_DTRACE_REGEX_BEGIN()              NOOP
#  define PERL_DTRACE_REGEX_END(re, is_new)      NOOP
#  define PERL_DTRACE_EVAL_BEGIN(sv)             NOOP
#  define PERL_DTRACE_EVAL_END()                 NOOP
#  define PERL_DTRACE_CLEAR_ALL(stash)           ((void)0)
#  define PERL_DTRACE_CAUGHT()                   NOOP

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
