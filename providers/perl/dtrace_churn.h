/*    dtrace_churn.h
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * The hooks of dtrace_churn.c.
 * Included by mydtrace.h.
 */

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
