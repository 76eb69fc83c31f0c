/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_fallback.c - the lookups that compiled code still makes.
 *
 * Included from vm_probes.c.  Since 3.3, YJIT hands a call that it cannot compile to the VM, and
 * goes on afterwards.  With METER_KEEP_JIT the meter counts only those, and leaves its bell off.
 */

#ifdef VM_PROBE_METER

/* The meter asks this whenever it sets its bells, so the hooks here are switched on with them. */
static bool
probe_jit_kept_p(void)
{
    if (!probe_meter_keeps_jit_p()) return false;
    if (METER_LOAD(meter.state->lock) == METER_SELF && meter.state->joined) {
        meter.header->notes = meter.state->notes |= METER_JIT_KEPT;
        METER_STORE(rb_vm_probe_events.at.fallbacks, 1);
    }
    return true;
}

/* Nothing else switches the hooks off, and another tracer may come meanwhile. */
static bool
probe_fallbacks_wanted_p(void)
{
    if (LIKELY(METER_LOAD(meter.job) == METER_CACHE && probe_meter_keeps_jit_p())) return true;
    if (meter_lock()) {
        METER_STORE(rb_vm_probe_events.at.fallbacks, 0);
        meter_set_bells();
        meter_unlock();
    }
    return false;
}

void
rb_vm_probe_fallback(rb_execution_context_t *ec, struct rb_call_data *cd, bool super)
{
    const VALUE recv = *(ec->cfp->sp - PROBE_CALL_ARGC(cd) - 1);
    struct probe_lookup lookup;

    if (!probe_fallbacks_wanted_p() || recv == rb_mRubyVMFrozenCore) return;
    /* Looking first would turn their misses into hits. */
    if (PROBE_LOOKUPS_P() || PROBE_HOOKED_P()) return;

    const int saved_errno = errno;
    const bool cached = probe_lookup_send(&lookup, ec, cd, recv, super);
    struct meter_lane *lane = cached ? probe_meter_begin(ec, METER_CACHE) : NULL;
    if (lane) {
        probe_meter_count_lookup(lane, ec, &lookup, CLASS_OF(recv));
        meter_end(lane);
    }
    errno = saved_errno;
}

#else

void
rb_vm_probe_fallback(rb_execution_context_t *ec, struct rb_call_data *cd, bool super)
{
}

#endif
