/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_span_match.c - which methods are spans, and the caches that must hear of it.
 *
 * Included from vm_probes_span.c.  The VM asks whether a method is a span only where it fills a
 * call cache or compiles a call.  So when the spans change, the caches of just those methods are
 * cleared, and all other code stays as it is.
 */

#define PROBE_SPAN_BATCH 64

/* A copy of the meter's, since what they have matched is put back after it has left. */
static char probe_span_patterns[METER_WISHES_SIZE];

/* Hashes of methods that are known to be no spans.  Any thread may overwrite one. */
static uint64_t probe_not_spans[2048];

/* The serial numbers of the last methods that recursed too deep. */
static uintptr_t probe_deep_spans[32];
static unsigned probe_deep_span_count;

/* The other types only lead to another entry, which is asked about in its turn. */
static enum meter_likeness
probe_span_judge(const rb_method_entry_t *me)
{
    const rb_method_type_t type = me->def ? me->def->type : VM_METHOD_TYPE_UNDEF;
    struct probe_text klass, name;
    char label[2 * sizeof(klass.buf)];

    if (type == VM_METHOD_TYPE_UNDEF || type == VM_METHOD_TYPE_ZSUPER ||
        type == VM_METHOD_TYPE_REFINED || type == VM_METHOD_TYPE_MISSING ||
        type == VM_METHOD_TYPE_OPTIMIZED || !RTEST(me->owner) ||
        me->owner == RBASIC_CLASS(rb_mRubyVMFrozenCore)) {
        return METER_UNLIKE;
    }
    for (int i = 0; probe_deep_span_count && i < numberof(probe_deep_spans); i++) {
        if (probe_deep_spans[i] == me->def->method_serial) return METER_UNLIKE;
    }
    probe_text_class(&klass, me->owner, false);
    probe_text_string(&name, rb_id2str(me->called_id));
    strlcpy(label, klass.ptr, sizeof(klass.buf));

    const size_t start =
        strlcat(label, probe_singleton_class_p(me->owner) ? "." : "#", sizeof(label));
    strlcat(label, name.ptr, sizeof(label));
    return meter_judge(probe_span_patterns, label, label + start);
}

static const rb_iseq_t *
probe_span_iseq(const rb_method_definition_t *def)
{
    if (def->type == VM_METHOD_TYPE_ALIAS) def = def->body.alias.original_me->def;
    if (def->type == VM_METHOD_TYPE_BMETHOD) return vm_proc_iseq(def->body.bmethod.proc);
    return def->type == VM_METHOD_TYPE_ISEQ ? def->body.iseq.iseqptr : NULL;
}

static const char *
probe_span_name(struct meter_lane *lane, const void *subject)
{
    const rb_method_entry_t *me = subject;
    const rb_iseq_t *iseq = probe_span_iseq(me->def);
    const uint32_t flags = METER_RUBY | (iseq ? 0 : METER_NATIVE) |
                           (probe_singleton_class_p(me->owner) ? METER_SINGLETON : 0);
    struct probe_place place;

    probe_text_class(&place.klass, me->owner, false);
    probe_text_string(&place.method, rb_id2str(me->called_id));
    probe_text_string(&place.path, iseq ? rb_iseq_path(iseq) : Qnil);
    return meter_name(lane, flags, iseq ? FIX2INT(rb_iseq_first_lineno(iseq)) : 0, place.method.ptr,
                      place.klass.ptr, place.path.ptr);
}

/* The method's span, or meter_no_span. */
static struct meter_span *
probe_span_find(struct meter_lane *lane, const rb_callable_method_entry_t *me)
{
    const uint64_t key = meter_mix(probe_meter_method_key(me), me->called_id);
    struct meter_span *span = meter_recall(lane, key);

    if (!span) {
        span = meter_enlist(lane, probe_span_judge((const rb_method_entry_t *)me), probe_span_name,
                            me);
        meter_remember(lane, key, span);
    }
    return span;
}

bool
rb_vm_probe_span_method_p(const rb_callable_method_entry_t *me)
{
    return rb_vm_probe_events.at.spans &&
           probe_span_judge((const rb_method_entry_t *)me) == METER_MATCH;
}

struct probe_span_batch {
    ID ids[PROBE_SPAN_BATCH];
    long count, done;
};

static enum rb_id_table_iterator_result
probe_span_collect(ID id, VALUE value, void *data)
{
    struct probe_span_batch *batch = data;
    const rb_method_entry_t *me = (const rb_method_entry_t *)value;
    struct meter_lane *lane;

    if (me->def && me->def->type == VM_METHOD_TYPE_REFINED && me->def->body.refined.orig_me) {
        me = me->def->body.refined.orig_me;
    }

    const enum meter_likeness likeness = probe_span_judge(me);
    if (likeness != METER_UNLIKE && rb_vm_probe_events.at.spans &&
        meter_begin_spans(GET_RACTOR(), &lane)) {
        meter_enlist(lane, likeness, probe_span_name, me);
        meter_end(lane);
    }
    if (likeness != METER_MATCH || batch->count++ < batch->done) return ID_TABLE_CONTINUE;
    batch->ids[batch->count - 1 - batch->done] = id;
    return batch->count - batch->done < PROBE_SPAN_BATCH ? ID_TABLE_CONTINUE : ID_TABLE_STOP;
}

/* Clearing a cache writes to the table of methods, so it waits until a batch has been listed. */
static void
probe_span_sweep_class(VALUE klass)
{
    struct probe_span_batch batch = {.done = 0};
    struct rb_id_table *methods = RCLASS_ORIGIN(klass) ? RCLASS_M_TBL(RCLASS_ORIGIN(klass)) : NULL;

    for (; methods; batch.done = batch.count) {
        batch.count = 0;
        rb_id_table_foreach(methods, probe_span_collect, &batch);
        for (long i = 0; i < batch.count - batch.done; i++) {
            rb_clear_method_cache(klass, batch.ids[i]);
        }
        if (batch.count - batch.done < PROBE_SPAN_BATCH) break;
    }
    RB_GC_GUARD(klass);
}

static int
probe_span_sweep_page(void *start, void *end, size_t stride, void *unused)
{
    for (VALUE obj = (VALUE)start; obj < (VALUE)end; obj += stride) {
        if ((BUILTIN_TYPE(obj) == T_CLASS || BUILTIN_TYPE(obj) == T_MODULE) && RBASIC_CLASS(obj) &&
            !rb_objspace_garbage_object_p(obj)) {
            probe_span_sweep_class(obj);
        }
    }
    return 0;
}

/* Makes the VM's idea of the spans the meter's, or with no meter puts back what was there. */
PROBE_APART void
probe_span_renew(void)
{
    PROBE_LOCK_ENTER();

    const char *wanted =
        meter.job == METER_SPANS ? meter_wish(meter.wishes, METER_WISH_PATTERNS) : "";
    if (strcmp(wanted, probe_span_patterns) != 0 || probe_deep_span_count) {
        rb_vm_barrier();
        rb_vm_probe_events.at.spans = 0;
        if (*probe_span_patterns) rb_objspace_each_objects(probe_span_sweep_page, NULL);
        strlcpy(probe_span_patterns, wanted, sizeof(probe_span_patterns));
        memset(probe_not_spans, 0, sizeof(probe_not_spans));
        memset(probe_deep_spans, 0, sizeof(probe_deep_spans));
        probe_deep_span_count = 0;
        rb_vm_probe_events.at.spans = *wanted != '\0';
        if (*wanted) rb_objspace_each_objects(probe_span_sweep_page, NULL);
    }
    PROBE_LOCK_LEAVE();
}
