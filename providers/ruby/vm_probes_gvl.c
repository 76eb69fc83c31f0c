/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_gvl.c - waits for the global VM lock, for tracers and for the meter's spans.
 *
 * Included from vm_probes.c.
 */
#if VM_PROBE_HAS_JOBS

/* A lock that is free takes less than this. */
#define PROBE_LEAST_WAIT_NS 5000

static uint64_t
probe_gvl_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Before 3.3, a thread that yields the lock comes here twice. */
void
rb_vm_probe_gvl_wait(rb_thread_t *th)
{
    if (th->probe_wait_since) return;
    if (rb_vm_probe_events.at.spans || RUBY_DTRACE_GVL_WAIT_ENABLED() ||
        RUBY_DTRACE_GVL_ACQUIRE_ENABLED()) {
        th->probe_wait_since = probe_gvl_now();
        if (RUBY_DTRACE_GVL_WAIT_ENABLED()) RUBY_DTRACE_GVL_WAIT((unsigned long)(uintptr_t)th);
    }
}

PROBE_APART void
probe_gvl_acquired(rb_thread_t *th)
{
    const uint64_t since = th->probe_wait_since, waited = since ? probe_gvl_now() - since : 0;
    const int saved_errno = errno;

    th->probe_wait_since = 0;
#ifdef VM_PROBE_METER
    struct meter_lane *lane;
    struct meter_spans *spans;

    if (meter.job == METER_SPANS && waited >= PROBE_LEAST_WAIT_NS &&
        (spans = meter_begin_spans(th->ractor, &lane)) != NULL) {
        meter_delay(spans, th, false, since, waited);
        meter_end(lane);
    }
#endif
    if (RUBY_DTRACE_GVL_ACQUIRE_ENABLED()) {
        /* A thread that is starting may not have a frame yet. */
        const rb_control_frame_t *cfp =
            th->ec && th->ec->cfp ? rb_vm_get_ruby_level_next_cfp(th->ec, th->ec->cfp) : NULL;
        struct probe_text path;

        probe_text_string(&path, cfp && cfp->iseq ? rb_iseq_path(cfp->iseq) : Qnil);
        RUBY_DTRACE_GVL_ACQUIRE((unsigned long)(uintptr_t)th, (long)waited, path.ptr,
                                cfp && cfp->iseq ? rb_vm_get_sourceline(cfp) : 0);
    }
    errno = saved_errno;
}

void
rb_vm_probe_gvl_acquire(rb_thread_t *th)
{
    if (th->probe_wait_since || RUBY_DTRACE_GVL_ACQUIRE_ENABLED()) probe_gvl_acquired(th);
}

void
rb_vm_probe_gvl_release(const rb_thread_t *th)
{
    if (RUBY_DTRACE_GVL_RELEASE_ENABLED()) RUBY_DTRACE_GVL_RELEASE((unsigned long)(uintptr_t)th);
}

#endif
