/*    dtrace_memory.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Samples of what is allocated.
 * Included by dtrace_probes.c.
 */

#ifdef PERL_DTRACE_METER
static void
S_memory_chores(pTHX_ unsigned chores)
{
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(chores);
}
#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
