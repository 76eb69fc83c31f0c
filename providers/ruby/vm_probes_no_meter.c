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

#if VM_PROBE_HAS_JOBS
/* Nothing sets rb_vm_probe_events.at.spans, so only the first of these is ever called. */
bool
rb_vm_probe_span_method_p(const rb_callable_method_entry_t *me)
{
    return false;
}

bool
rb_vm_probe_span_p(const struct rb_callcache *cc)
{
    return false;
}

VALUE
rb_vm_probe_span_send(rb_execution_context_t *ec, struct rb_calling_info *calling)
{
    UNREACHABLE_RETURN(Qundef);
}

VALUE
rb_vm_probe_span_call0(rb_execution_context_t *ec, struct rb_calling_info *calling,
                       const VALUE *argv)
{
    UNREACHABLE_RETURN(Qundef);
}

void
rb_vm_probe_span_gc(rb_event_flag_t event)
{
}

void
rb_vm_probe_span_switch(const rb_execution_context_t *from, const rb_execution_context_t *to,
                        bool resuming)
{
}
#endif
