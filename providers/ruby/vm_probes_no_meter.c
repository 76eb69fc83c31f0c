/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_no_meter.c - stands in for the meter, which needs 64-bit Linux and semaphores.
 *
 * Included from vm_probes.c.
 */

#define probe_meter_attend(ec) ((void)0)
#define probe_meter_enter(ec) ((void)0)
#define probe_meter_leave(ec) ((void)0)
#define probe_meter_caches_p() false
#define probe_meter_shortcut(cd, site, recv) false
#define probe_meter_lookup(ec, lookup, cd, site, recv) ((void)0)
#define probe_meter_clear(ec, place) ((void)0)

void
rb_vm_probe_before_exec(VALUE envp_str)
{
}

void
rb_vm_probe_thread_begin(const rb_execution_context_t *ec)
{
}

void
rb_vm_probe_thread_end(const rb_execution_context_t *ec)
{
}

void
rb_vm_probe_ractor_end(const rb_execution_context_t *ec)
{
}
