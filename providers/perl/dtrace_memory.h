/*    dtrace_memory.h
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The hooks of dtrace_memory.c.
 * Included by mydtrace.h.
 */

#ifdef PERL_DTRACE_HOOK
PERL_DTRACE_HOOK void Perl_dtrace_bless(pTHX_ SV *object);
PERL_DTRACE_HOOK void Perl_dtrace_object_free(pTHX_ SV *object);
#endif

#ifdef PERL_DTRACE_METER
PERL_DTRACE_HOOK void Perl_dtrace_memory_add(pTHX_ SV *sv, bool is_first,
                                             Size_t count);
PERL_DTRACE_HOOK void
Perl_dtrace_memory_buffer(pTHX_ SV *sv, const char *buffer, STRLEN size);
PERL_DTRACE_HOOK void Perl_dtrace_memory_free(pTHX_ SV *sv);
PERL_DTRACE_HOOK void Perl_dtrace_memory_exit(pTHX);

#  define PERL_DTRACE_MEMORY_BELL  PL_dtrace_guards.at.memory_bell
#  define PERL_DTRACE_MEMORY(call) PERL_DTRACE_IF(PERL_DTRACE_MEMORY_BELL, call)
#else
#  define PERL_DTRACE_MEMORY_BELL  0
#  define PERL_DTRACE_MEMORY(call) NOOP
#endif

#define PERL_DTRACE_PROBE_BLESS(sv)                                            \
  PERL_DTRACE_IF(PERL_DTRACE_MEMORY_BELL || PERL_BLESS_ENABLED(),              \
                 Perl_dtrace_bless(aTHX_ sv))
#define PERL_DTRACE_PROBE_OBJECT_FREE(sv)                                      \
  PERL_DTRACE_IF(PERL_OBJECT_FREE_ENABLED(), Perl_dtrace_object_free(aTHX_ sv))

/* A container is about to have count elements, which may be its first. */
#define PERL_DTRACE_ADD(sv, is_first, count)                                   \
  PERL_DTRACE_MEMORY(                                                          \
      Perl_dtrace_memory_add(aTHX_ MUTABLE_SV(sv), is_first, count))

/* A string is about to get a buffer of that size. */
#define PERL_DTRACE_BUFFER(sv, buffer, size)                                   \
  PERL_DTRACE_MEMORY(Perl_dtrace_memory_buffer(aTHX_ sv, buffer, size))

/* A value is about to be freed, or a hash to be emptied. */
#define PERL_DTRACE_FREE(sv)                                                   \
  PERL_DTRACE_MEMORY(Perl_dtrace_memory_free(aTHX_ MUTABLE_SV(sv)))

/* The program is over, and its variables are about to be cleared. */
#define PERL_DTRACE_EXIT(is_over)                                              \
  PERL_DTRACE_MEMORY((is_over) ? Perl_dtrace_memory_exit(aTHX) : (void)0)

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
