/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_span.h - the hooks of vm_probes_span.c and vm_probes_gvl.c.
 *
 * Included from vm_probes.h.
 */
#if VM_PROBE_HAS_JOBS

/* Whether a call through this cache is to be timed.  If so, one of the next two makes it. */
#ifdef MJIT_HEADER
#define VM_PROBE_SPAN_P(cc) false
#else
#define VM_PROBE_SPAN_P(cc) (UNLIKELY(rb_vm_probe_events.at.spans) && rb_vm_probe_span_p(cc))
#endif

bool rb_vm_probe_span_p(const struct rb_callcache *cc);
VALUE rb_vm_probe_span_send(rb_execution_context_t *ec, struct rb_calling_info *calling);
VALUE rb_vm_probe_span_call0(rb_execution_context_t *ec, struct rb_calling_info *calling,
                             const VALUE *argv);

/* For a JIT, which must leave the calls of such a method to the VM. */
bool rb_vm_probe_span_method_p(const rb_callable_method_entry_t *me);

#define VM_PROBE_IF_SPANS(action) (UNLIKELY(rb_vm_probe_events.at.spans) ? (action) : (void)0)

/* EVENT may be any of the collector's internal events. */
#define VM_PROBE_GC_EVENT(event) VM_PROBE_IF_SPANS(rb_vm_probe_span_gc(event))
#define VM_PROBE_FIBER_SWITCH(from, to, resuming) \
    VM_PROBE_IF_SPANS(rb_vm_probe_span_switch(from, to, resuming))

void rb_vm_probe_span_gc(rb_event_flag_t event);
void rb_vm_probe_span_switch(const rb_execution_context_t *from, const rb_execution_context_t *to,
                             bool resuming);

/* The scheduler's own lock is held.  The first can be called by another thread than TH. */
void rb_vm_probe_gvl_wait(rb_thread_t *th);
void rb_vm_probe_gvl_acquire(rb_thread_t *th);
void rb_vm_probe_gvl_release(const rb_thread_t *th);

#endif
