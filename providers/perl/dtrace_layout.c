/*    dtrace_layout.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Where a reader outside the process finds the stack.  Included by
 * dtrace_probes.c.
 */
