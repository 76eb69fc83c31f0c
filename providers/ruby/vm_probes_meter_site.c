/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_meter_site.c - the whole stack as a node of the meter, and the meter's chores.
 *
 * Included from vm_probes.c.  Frames are named as a reader outside names them.
 */

static const char *
probe_meter_locate(struct meter_lane *lane, const void *frame, int32_t *line)
{
    const rb_control_frame_t *cfp = frame;
    struct probe_place place;

    if (VM_FRAME_RUBYFRAME_P(cfp)) {
        (void)ATOMIC_PTR_CAS(cfp->iseq->body->probe_sites, NULL, &probe_no_sites);
        *line = rb_vm_get_sourceline(cfp);
    }
    if (probe_method_frame_p(cfp) && rb_vm_frame_method_entry(cfp)) {
        return probe_meter_name_method(lane, cfp);
    }
    probe_text_string(&place.method, rb_iseq_label(cfp->iseq));
    probe_text_string(&place.path, rb_iseq_path(cfp->iseq));
    return meter_name(lane, METER_RUBY, FIX2INT(rb_iseq_first_lineno(cfp->iseq)), place.method.ptr,
                      "", place.path.ptr);
}

/* A pc stands for its code and line until the epoch rises.  This gives 0 for a hidden frame. */
METER_INLINE uint64_t
probe_meter_frame_key(const rb_control_frame_t *cfp, uint64_t epoch)
{
    const unsigned long type = VM_FRAME_TYPE(cfp);

    if (type == VM_FRAME_MAGIC_DUMMY) return 0;
    if (VM_FRAME_RUBYFRAME_P(cfp)) {
        if (!cfp->iseq || !cfp->pc) return 0;
        if (type != VM_FRAME_MAGIC_BLOCK || !VM_FRAME_BMETHOD_P(cfp)) {
            return epoch ^ (uintptr_t)cfp->pc;
        }
    }
    else if (type != VM_FRAME_MAGIC_CFUNC || cfp->self == rb_mRubyVMFrozenCore) {
        return 0;
    }

    const rb_callable_method_entry_t *me = rb_vm_frame_method_entry(cfp);
    return me ? meter_mix(epoch ^ (uintptr_t)cfp->pc, me->def->method_serial << 32 ^ me->owner) : 0;
}

/* The node of the current frame under all its callers; or the lane's root, if there is no frame. */
METER_APART struct meter_node *
probe_meter_here(struct meter_lane *lane, const rb_execution_context_t *ec)
{
    const uint64_t epoch = meter_mix(1, probe_code_epoch);
    struct meter_node *node = lane->tables.root;

    if (!ec->cfp) return node;

    const VALUE *const pc = probe_mend_pc(ec->cfp);
    const rb_control_frame_t *cfp = RUBY_VM_END_CONTROL_FRAME(ec);
    if (cfp - ec->cfp > METER_DEEPEST) {
        cfp = ec->cfp + METER_DEEPEST;
        node = meter_root(lane, "(other callers)");
    }
    while (cfp-- > ec->cfp) {
        const uint64_t key = probe_meter_frame_key(cfp, epoch);

        if (key) node = meter_step(lane, node, key, probe_meter_locate, cfp);
    }
    ec->cfp->pc = pc;
    return node;
}

static void probe_memory_chores(rb_execution_context_t *ec, unsigned chores);
static void probe_span_chores(rb_execution_context_t *ec, unsigned chores);

/* At a send that the bell has diverted, where anything may be done, even a GC. */
METER_APART void
probe_meter_do_chores(rb_execution_context_t *ec)
{
    const int saved_errno = errno;
    const unsigned chores = meter_take_chores(PROBE_METER_OWNER(ec));

    if (chores && meter.job == METER_MEMORY) probe_memory_chores(ec, chores);
    if (chores && meter.job == METER_SPANS) probe_span_chores(ec, chores);
    errno = saved_errno;
}

#define probe_meter_attend(ec) \
    (VM_PROBE_METERED_P() && !METER_IS_LOUD(meter.job) ? probe_meter_do_chores(ec) : (void)0)
