/*    dtrace_cycles.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Finds the cycles among the values that no root reaches.
 * Included by dtrace_probes.c.
 */

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
