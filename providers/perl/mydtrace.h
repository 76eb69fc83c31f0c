/*    mydtrace.h
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The hooks behind the DTrace probes.  Each is a guard and a call into
 * dtrace_probes.c, so that nothing is computed while nobody is tracing.
 */

/* Only the files that hold a hook see the provider.  Its symbols are private
 * to libperl, and an extension that defines PERL_CORE could not link to them.
 */
#if defined(USE_DTRACE) && defined(PERL_CORE)                                  \
    && (defined(PERL_IN_DOIO_C) || defined(PERL_IN_DUMP_C)                     \
        || defined(PERL_IN_PERL_C) || defined(PERL_IN_PP_CTL_C)                \
        || defined(PERL_IN_PP_HOT_C) || defined(PERL_IN_PP_SORT_C)             \
        || defined(PERL_IN_PP_SYS_C) || defined(PERL_IN_RUN_C)                 \
        || defined(PERL_IN_UTIL_C) || defined(PERL_IN_AV_C)                    \
        || defined(PERL_IN_HV_C) || defined(PERL_IN_MRO_C)                     \
        || defined(PERL_IN_PAD_C) || defined(PERL_IN_PP_C)                     \
        || defined(PERL_IN_SV_C) || defined(PERL_IN_CLASS_C)                   \
        || defined(PERL_IN_OP_C) || defined(PERL_IN_SCOPE_C))

#  include "perldtrace.h"

/* Older Perls have no hooks for spans, memory or churn. */
#  define PERL_DTRACE_HAS_JOBS (PERL_VERSION >= 36)

#  ifdef __GNUC__
#    define PERL_DTRACE_LOCAL __attribute__((visibility("hidden")))
#    define PERL_DTRACE_HOOK  __attribute__((visibility("hidden"), noinline))
#  else
#    define PERL_DTRACE_LOCAL
#    define PERL_DTRACE_HOOK
#  endif

#  if defined(_SDT_HAS_SEMAPHORES) && defined(__linux__) && defined(__LP64__)
#    define PERL_DTRACE_METER

/* The meter's bells lie beside the semaphores, so that one test serves for
 * both.  The kernel and other processes write to all of these at any time. */
extern union dtrace_guards {
    struct {
        U16 sub_entry, sub_return;
        U8 bell, unused[3];
        U16 xs_entry, xs_return;
        bool has_frames;
        U8 unwind_bell, memory_bell, churn_bell;
    } at;
    struct {
        unsigned long subs;
        U32 unused;
        U16 unwinding;
    } any;
    struct __attribute__((packed)) {
        U32 unused;
        unsigned long xs;
    } shifted;
} PL_dtrace_guards PERL_DTRACE_LOCAL;

/* Perl_dtrace_fire_sub() tells the assembler where in the guards these are. */
extern unsigned short PL_dtrace_sub_entry_semaphore PERL_DTRACE_LOCAL;
extern unsigned short PL_dtrace_sub_return_semaphore PERL_DTRACE_LOCAL;
extern unsigned short PL_dtrace_xs_entry_semaphore PERL_DTRACE_LOCAL;
extern unsigned short PL_dtrace_xs_return_semaphore PERL_DTRACE_LOCAL;
#    define perl_sub__entry_semaphore  PL_dtrace_sub_entry_semaphore
#    define perl_sub__return_semaphore PL_dtrace_sub_return_semaphore
#    define perl_xs__entry_semaphore   PL_dtrace_xs_entry_semaphore
#    define perl_xs__return_semaphore  PL_dtrace_xs_return_semaphore
#    undef PERL_SUB_ENTRY_ENABLED
#    undef PERL_SUB_RETURN_ENABLED
#    undef PERL_XS_ENTRY_ENABLED
#    undef PERL_XS_RETURN_ENABLED
#    define PERL_SUB_ENTRY_ENABLED()  (PL_dtrace_guards.at.sub_entry != 0)
#    define PERL_SUB_RETURN_ENABLED() (PL_dtrace_guards.at.sub_return != 0)
#    define PERL_XS_ENTRY_ENABLED()   (PL_dtrace_guards.at.xs_entry != 0)
#    define PERL_XS_RETURN_ENABLED()  (PL_dtrace_guards.at.xs_return != 0)
#    define PL_dtrace_has_frames      PL_dtrace_guards.at.has_frames
#  elif defined(_SDT_HAS_SEMAPHORES)
/* SystemTap's header omits that these are local, which costs every guard a
 * trip through the GOT. */
extern unsigned short perl_sub__entry_semaphore PERL_DTRACE_LOCAL;
extern unsigned short perl_sub__return_semaphore PERL_DTRACE_LOCAL;
extern unsigned short perl_xs__entry_semaphore PERL_DTRACE_LOCAL;
extern unsigned short perl_xs__return_semaphore PERL_DTRACE_LOCAL;
#  endif

/* PERL_DTRACE_UNTRACED_OP(op) is the run loop's condition: there is a next
 * op, and op-entry is off.
 *
 * Where we can, op-entry's semaphore is the top 16 bits of a word that is
 * otherwise zero.  Such a word is either 0 or above every address, so a single
 * comparison answers both questions, for the price of the test against NULL
 * that the loop needs anyway.
 */
#  if defined(_SDT_HAS_SEMAPHORES) && defined(__x86_64__) && defined(__LP64__)
#    define PERL_DTRACE_OP_GATE
extern union dtrace_op_gate {
    UV word;
    U16 parts[4];
} PL_dtrace_op_gate PERL_DTRACE_LOCAL;
/* Perl_dtrace_probe_op() tells the assembler that this is parts[3]. */
extern unsigned short PL_dtrace_op_semaphore PERL_DTRACE_LOCAL;
#    define perl_op__entry_semaphore PL_dtrace_op_semaphore
#    undef PERL_OP_ENTRY_ENABLED
#    define PERL_OP_ENTRY_ENABLED()     (PL_dtrace_op_gate.parts[3] != 0)
#    define PERL_DTRACE_UNTRACED_OP(op) (PTR2UV(op) > PL_dtrace_op_gate.word)
#  else
#    define PERL_DTRACE_UNTRACED_OP(op) ((op) && !PERL_OP_ENTRY_ENABLED())
#  endif

/* The last argument of the sub and XS probes. */
#  define PERL_DTRACEf_UNWIND   1
#  define PERL_DTRACEf_GOTO     2
#  define PERL_DTRACEf_CALLBACK 4

/* True once the process has recorded a frame.  It guards the hooks that close
 * frames, which must also run between one tracer and the next. */
#  ifndef PERL_DTRACE_METER
extern bool PL_dtrace_has_frames PERL_DTRACE_LOCAL;
#  endif

PERL_DTRACE_HOOK void Perl_dtrace_sub_entry(pTHX_ int flags);
PERL_DTRACE_HOOK void Perl_dtrace_sub_return(pTHX_ int flags);
PERL_DTRACE_HOOK void Perl_dtrace_callback_entry(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_callback_return(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_call_xs(pTHX_ CV *cv, int flags);
PERL_DTRACE_HOOK void Perl_dtrace_unwind(pTHX_ I32 cxix);
PERL_DTRACE_HOOK void Perl_dtrace_load_done(pTHX_ I32 cxix, bool failed);
PERL_DTRACE_HOOK void Perl_dtrace_die(pTHX_ SV *exception);
PERL_DTRACE_HOOK void Perl_dtrace_exception(pTHX_ SV *exception);

#  define PERL_DTRACE_IF(guard, call)                                          \
    do {                                                                       \
      if (UNLIKELY(guard))                                                     \
        (call);                                                                \
    } while (0)

#  define PERL_DTRACE_SUBS_ENABLED()                                           \
    (PERL_SUB_ENTRY_ENABLED() | PERL_SUB_RETURN_ENABLED())
#  define PERL_DTRACE_XS_ENABLED()                                             \
    (PERL_XS_ENTRY_ENABLED() | PERL_XS_RETURN_ENABLED())
#  define PERL_DTRACE_LOADS_ENABLED()                                          \
    (PERL_LOADING_FILE_ENABLED() | PERL_LOAD_DONE_ENABLED())

#else

#  define PERL_DTRACE_IF(guard, call) NOOP
#  define PERL_DTRACE_UNTRACED_OP(op) (op)

#endif

/* PERL_DTRACE_BOTH() is a hook that the meter has too.  PERL_DTRACE_CALL_XS()
 * calls an XS sub and is true, or leaves the call to the caller. */
#ifdef PERL_DTRACE_METER

PERL_DTRACE_HOOK void Perl_dtrace_meter_entry(pTHX_ CV *cv);
PERL_DTRACE_HOOK void Perl_dtrace_meter_return(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_meter_goto(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_meter_callback_entry(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_meter_callback_return(pTHX);
PERL_DTRACE_HOOK void Perl_dtrace_meter_xs(pTHX_ CV *cv, int flags);
PERL_DTRACE_HOOK void Perl_dtrace_meter_unwind(pTHX_ I32 cxix);
PERL_DTRACE_HOOK void Perl_dtrace_meter_exec(void);
PERL_DTRACE_HOOK void Perl_dtrace_meter_syscall(unsigned long number,
                                                unsigned long first);

/* Being volatile keeps this load out of the guard's, and so off the idle path.
 */
#  define PERL_DTRACE_METERED() (*(volatile U8 *)&PL_dtrace_guards.at.bell)

#  define PERL_DTRACE_BOTH(either, meter_call, guard, call)                    \
    do {                                                                       \
      if (UNLIKELY(PL_dtrace_guards.any.either)) {                             \
        if (PERL_DTRACE_METERED())                                             \
          (meter_call);                                                        \
        PERL_DTRACE_IF(guard, call);                                           \
      }                                                                        \
    } while (0)
#  define PERL_DTRACE_CALL_XS(cv, flags)                                       \
    (UNLIKELY(PL_dtrace_guards.shifted.xs)                                     \
     && (PERL_DTRACE_METERED() ? Perl_dtrace_meter_xs(aTHX_ cv, flags)         \
                               : Perl_dtrace_call_xs(aTHX_ cv, flags),         \
         TRUE))
#  define PERL_DTRACE_BEFORE_EXEC() Perl_dtrace_meter_exec()
#  define PERL_DTRACE_BEFORE_SYSCALL(a, count)                                 \
    Perl_dtrace_meter_syscall((count) > 0 ? (unsigned long)(a)[0] : 0,         \
                              (count) > 1 ? (unsigned long)(a)[1] : 0)

#else

#  define PERL_DTRACE_BOTH(either, meter_call, guard, call)                    \
    PERL_DTRACE_IF(guard, call)
#  define PERL_DTRACE_BEFORE_EXEC()            NOOP
#  define PERL_DTRACE_BEFORE_SYSCALL(a, count) NOOP
#  ifdef PERL_DTRACE_XS_ENABLED
#    define PERL_DTRACE_CALL_XS(cv, flags)                                     \
      (UNLIKELY(PERL_DTRACE_XS_ENABLED())                                      \
       && (Perl_dtrace_call_xs(aTHX_ cv, flags), TRUE))
#  else
#    define PERL_DTRACE_CALL_XS(cv, flags) FALSE
#  endif

#endif

/* These act on the sub of the current context. */
#define PERL_DTRACE_PROBE_ENTRY(cv)                                            \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_entry(aTHX_ cv),                    \
                   PERL_SUB_ENTRY_ENABLED(),                                   \
                   Perl_dtrace_probe_call(aTHX_ cv, TRUE))
#define PERL_DTRACE_PROBE_RETURN(cv)                                           \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_return(aTHX),                       \
                   PERL_SUB_RETURN_ENABLED(),                                  \
                   Perl_dtrace_probe_call(aTHX_ cv, FALSE))
#define PERL_DTRACE_PROBE_UNWIND_RETURN()                                      \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_return(aTHX),                       \
                   PERL_SUB_RETURN_ENABLED(),                                  \
                   Perl_dtrace_sub_return(aTHX_ PERL_DTRACEf_UNWIND))

/* goto and callbacks use one context for several calls, so either probe needs
 * both hooks to know where one call ends and the next begins. */
#define PERL_DTRACE_PROBE_GOTO_RETURN()                                        \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_return(aTHX),                       \
                   PERL_DTRACE_SUBS_ENABLED(),                                 \
                   Perl_dtrace_sub_return(aTHX_ PERL_DTRACEf_GOTO))
#define PERL_DTRACE_PROBE_GOTO_ENTRY()                                         \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_goto(aTHX),                         \
                   PERL_DTRACE_SUBS_ENABLED(),                                 \
                   Perl_dtrace_sub_entry(aTHX_ PERL_DTRACEf_GOTO))
#define PERL_DTRACE_PROBE_CALLBACK_ENTRY()                                     \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_callback_entry(aTHX),               \
                   PERL_DTRACE_SUBS_ENABLED(),                                 \
                   Perl_dtrace_callback_entry(aTHX))
#define PERL_DTRACE_PROBE_CALLBACK_RETURN()                                    \
  PERL_DTRACE_BOTH(subs, Perl_dtrace_meter_callback_return(aTHX),              \
                   PERL_DTRACE_SUBS_ENABLED(),                                 \
                   Perl_dtrace_callback_return(aTHX))

/* Control will not come back to the C code that context cxix was running. */
#define PERL_DTRACE_UNWIND(cxix)                                               \
  PERL_DTRACE_BOTH(unwinding, Perl_dtrace_meter_unwind(aTHX_ cxix),            \
                   PL_dtrace_has_frames, Perl_dtrace_unwind(aTHX_ cxix))

#define PERL_DTRACE_PROBE_FILE_LOADING(name)                                   \
  PERL_DTRACE_IF(PERL_DTRACE_LOADS_ENABLED(),                                  \
                 Perl_dtrace_probe_load(aTHX_ name, TRUE))
#define PERL_DTRACE_PROBE_FILE_LOADED(name)                                    \
  PERL_DTRACE_IF(PERL_LOADED_FILE_ENABLED(),                                   \
                 Perl_dtrace_probe_load(aTHX_ name, FALSE))
#define PERL_DTRACE_PROBE_FILE_MISSING()                                       \
  PERL_DTRACE_IF(PL_dtrace_has_frames,                                         \
                 Perl_dtrace_load_done(aTHX_ cxstack_ix, TRUE))
/* cx is the current context, an eval; only that of a file has a name. */
#define PERL_DTRACE_PROBE_FILE_DONE(cx, failed)                                \
  PERL_DTRACE_IF(PL_dtrace_has_frames && (cx)->blk_eval.old_namesv,            \
                 Perl_dtrace_load_done(aTHX_ cxstack_ix - 1, failed))

/* The first comes before any $SIG{__DIE__} handler, and the second after it. */
#define PERL_DTRACE_PROBE_EXCEPTION(exception)                                 \
  PERL_DTRACE_IF(PERL_DTRACE_ORIGINS_WANTED(),                                 \
                 Perl_dtrace_exception(aTHX_ exception))
#define PERL_DTRACE_PROBE_DIE(exception)                                       \
  PERL_DTRACE_IF(PERL_DIE_ENABLED() | PERL_DTRACE_ORIGINS_WANTED(),            \
                 Perl_dtrace_die(aTHX_ exception))

#define PERL_DTRACE_PROBE_OP(op)                                               \
  PERL_DTRACE_IF(PERL_OP_ENTRY_ENABLED(), Perl_dtrace_probe_op(aTHX_ op))
#define PERL_DTRACE_PROBE_PHASE(phase)                                         \
  PERL_DTRACE_IF(PERL_PHASE_CHANGE_ENABLED(),                                  \
                 Perl_dtrace_probe_phase(aTHX_ phase))

#include "dtrace_churn.h"
#include "dtrace_memory.h"

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
