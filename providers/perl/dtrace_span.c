/*    dtrace_span.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Times chosen subs, for the meter.
 * Included by dtrace_probes.c.
 */

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
