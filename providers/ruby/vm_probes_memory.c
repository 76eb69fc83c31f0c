/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_memory.c - samples of allocations.
 *
 * Included from vm_probes.c.
 */

#ifdef VM_PROBE_METER
static void
probe_memory_chores(rb_execution_context_t *ec, unsigned chores)
{
}
#endif
