/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_cache.c - inline cache events, for tracers and for event hooks.
 *
 * Included from vm_probes.c.
 */

#if RUBY_API_VERSION_MAJOR >= 3
/* Not ruby_vm_event_flags, which is whatever the last Ractor to enable or disable left there. */
#define PROBE_GLOBAL_HOOKS(ec) rb_ec_ractor_hooks(ec)
#else
#define PROBE_GLOBAL_HOOKS(ec) rb_vm_global_hooks(ec)
#endif

#define PROBE_HOOKED_P() ((rb_vm_probe_guards.count.hooks & VM_PROBE_HOOKS_MASK) != 0)

NOINLINE(static void probe_cache_fire(const rb_execution_context_t *ec,
                                      const struct probe_lookup *lookup, VALUE recv));

static void
probe_cache_fire(const rb_execution_context_t *ec, const struct probe_lookup *lookup, VALUE recv)
{
    struct probe_place place;
    char reason[16];

    probe_text_class(&place.klass, CLASS_OF(recv), true);
    probe_place_locate(&place, ec, lookup->mid);
    strlcpy(reason, probe_reason_names[lookup->reason], sizeof(reason));

    if (probe_hit_p(lookup)) {
        RUBY_DTRACE_INLINE_CACHE_HIT(place.klass.ptr, place.method.ptr, place.path.ptr, place.line,
                                     (unsigned long)lookup->site.id, (const char *)reason);
    }
    else {
        RUBY_DTRACE_INLINE_CACHE_MISS(place.klass.ptr, place.method.ptr, place.path.ptr, place.line,
                                      (unsigned long)lookup->site.id, (const char *)reason);
    }
}

static void
probe_cache_run_hooks(rb_execution_context_t *ec, rb_hook_list_t *hooks,
                      const struct probe_lookup *lookup, VALUE recv)
{
    const rb_event_flag_t event =
        probe_hit_p(lookup) ? RUBY_EVENT_INLINE_CACHE_HIT : RUBY_EVENT_INLINE_CACHE_MISS;

    if (hooks && (hooks->events & event)) {
        rb_exec_event_hook_orig(ec, hooks, event, recv, lookup->mid, lookup->mid, lookup->owner,
                                (VALUE)lookup, 0);
    }
}

/* Every inline cache event passes through here, but for the hits that the meter's shortcuts take.
 */
PROBE_HOT void
probe_cache_event(rb_execution_context_t *ec, struct rb_call_data *cd, VALUE recv, bool super,
                  const void *shortcut)
{
    const bool metered = probe_meter_caches_p();
    struct probe_lookup lookup;

    /* The compiler's own helpers are hidden from every other event too. */
    if (recv == rb_mRubyVMFrozenCore) return;
    /* Calls made by a hook are for tracers alone. */
    if (!metered && !PROBE_LOOKUPS_P() && (ec->trace_arg || !PROBE_HOOKED_P())) return;

    const int saved_errno = errno;
    const bool cached = probe_lookup_send(&lookup, ec, cd, recv, super);
    if (cached && (probe_hit_p(&lookup) ? VM_PROBE_ENABLED(INLINE_CACHE_HIT, hit)
                                        : VM_PROBE_ENABLED(INLINE_CACHE_MISS, miss))) {
        probe_cache_fire(ec, &lookup, recv);
    }
    if (cached && metered) probe_meter_lookup(ec, &lookup, cd, shortcut, recv);
    errno = saved_errno;

    if (cached && PROBE_HOOKED_P()) {
        probe_cache_run_hooks(ec, PROBE_GLOBAL_HOOKS(ec), &lookup, recv);
        /* Read only now, since a global hook may have freed the list. */
        probe_cache_run_hooks(ec, ec->cfp->iseq->aux.exec.local_hooks, &lookup, recv);
    }
}

/* How far the pc must move to be past the operand cd; 0 if it already is. */
static int
probe_pc_lag(const rb_control_frame_t *cfp, const struct rb_call_data *cd)
{
#if RUBY_API_VERSION_CODE < 30300
    /* A leaf instruction moves the pc only when it has finished. */
    const struct rb_iseq_constant_body *body = cfp->iseq->body;
    const ptrdiff_t left = body->iseq_encoded + body->iseq_size - cfp->pc;

    for (int i = 1; i <= 2 && i < left; i++) {
        if (cfp->pc[i] == (VALUE)cd) return i + 1;
    }
#endif
    return 0;
}

/*
 * The instructions that check for a C function are leaves: they promise to push no frame.  The
 * interpreter relies on that for just the pc and, in debug builds, a canary above the stack; so
 * with those two put right a hook can run.  JIT code relies on more, but never gets here.
 */
PROBE_HOT void
probe_cache_check_slowly(struct rb_call_data *cd, VALUE recv)
{
    rb_execution_context_t *ec = GET_EC();
    rb_control_frame_t *cfp = ec->cfp;

    if (!VM_FRAME_RUBYFRAME_P(cfp) || probe_site_index(cfp->iseq->body, cd) < 0) return;

    const int lag = probe_pc_lag(cfp, cd);
#if VM_CHECK_MODE > 0
    const VALUE canary = *cfp->sp;
    *cfp->sp = Qfalse;
#endif
    cfp->pc += lag;
    probe_cache_event(ec, cd, recv, false, cd);
    cfp->pc -= lag;
#if VM_CHECK_MODE > 0
    *cfp->sp = canary;
#endif
}

PROBE_HOT void
probe_cache_check(struct rb_call_data *cd, VALUE recv)
{
    if (!probe_meter_shortcut(cd, cd, &recv)) probe_cache_check_slowly(cd, recv);
}

void
rb_vm_probe_cache_check(struct rb_call_data *cd, VALUE recv)
{
    probe_cache_check(cd, recv);
}

static bool
probe_opcode_p(VALUE word, enum ruby_vminsn_type insn)
{
#if OPT_DIRECT_THREADED_CODE || OPT_CALL_THREADED_CODE
    return word == (VALUE)rb_vm_get_insns_address_table()[insn];
#else
    return word == (VALUE)insn;
#endif
}

#if RUBY_API_VERSION_MAJOR >= 3
/* The trace_opt_* forms go straight to the send. */
#define PROBE_CHECKING_INSN_P(word, name) probe_opcode_p(word, BIN(name))
#else
#define PROBE_CHECKING_INSN_P(word, name) \
    (probe_opcode_p(word, BIN(name)) || probe_opcode_p(word, BIN(trace_##name)))
#endif

/*
 * Whether this send is the second half of an instruction whose check has already reported the
 * call.  The pc is past the instruction, and at least one other, for the receiver, precedes it.
 */
static bool
probe_checked_p(const VALUE *pc, ID mid)
{
    if (mid == idEq) return PROBE_CHECKING_INSN_P(pc[-2], opt_eq);
    if (mid == idNeq) return PROBE_CHECKING_INSN_P(pc[-3], opt_neq);
    if (mid == idNot) return PROBE_CHECKING_INSN_P(pc[-2], opt_not);
    if (mid == idNilP) return PROBE_CHECKING_INSN_P(pc[-2], opt_nil_p);
#if RUBY_API_VERSION_MAJOR >= 3
    if (mid == idTo_s) {
        return probe_opcode_p(pc[-2], BIN(objtostring)) ||
               probe_opcode_p(pc[-2], BIN(trace_objtostring));
    }
#endif
    return false;
}

/* A TracePoint can rewrite such an instruction, so a send that may be one has no shortcut. */
PROBE_HOT void
probe_cache_send(rb_execution_context_t *ec, struct rb_call_data *cd, VALUE recv, bool super)
{
    const VALUE *pc = ec->cfp->pc;
    const ID mid = PROBE_CALL_MID(cd);
    const bool plain = !super && mid != idEq && mid != idNeq && mid != idNot && mid != idNilP;

    if (super || !probe_checked_p(pc, mid)) {
        probe_cache_event(ec, cd, recv, super, plain ? pc : NULL);
    }
}

static const struct probe_lookup *
probe_tracearg_lookup(const rb_trace_arg_t *trace_arg)
{
    if (!(trace_arg->event & VM_EVENT_INLINE_CACHE)) {
        rb_raise(rb_eRuntimeError, "not supported by this event");
    }
    return (const struct probe_lookup *)trace_arg->data;
}

VALUE
rb_tracearg_callcache_id(rb_trace_arg_t *trace_arg)
{
    return ULL2NUM(probe_tracearg_lookup(trace_arg)->site.id);
}

static ID probe_reason_ids[numberof(probe_reason_names)];

VALUE
rb_tracearg_cache_reason(rb_trace_arg_t *trace_arg)
{
    return ID2SYM(probe_reason_ids[probe_tracearg_lookup(trace_arg)->reason]);
}

/*
 *  call-seq:
 *     callcache_id -> integer
 *
 *  The number of the call site of an +:inline_cache_hit+ or +:inline_cache_miss+ event.  It never
 *  changes, and no other site in the process ever has it.
 */
static VALUE
tracepoint_attr_callcache_id(VALUE tpval)
{
    return rb_tracearg_callcache_id(rb_tracearg_from_tracepoint(tpval));
}

/*
 *  call-seq:
 *     cache_reason -> symbol
 *
 *  Why the cache of an +:inline_cache_hit+ or +:inline_cache_miss+ event could or could not answer,
 *  such as +:monomorphic+ or +:cold+.
 */
static VALUE
tracepoint_attr_cache_reason(VALUE tpval)
{
    return rb_tracearg_cache_reason(rb_tracearg_from_tracepoint(tpval));
}

void
rb_vm_probe_init_tracepoint(VALUE tracepoint_class)
{
    for (int i = 0; i < numberof(probe_reason_names); i++) {
        probe_reason_ids[i] = (rb_intern)(probe_reason_names[i]);
    }
    rb_define_method(tracepoint_class, "callcache_id", tracepoint_attr_callcache_id, 0);
    rb_define_method(tracepoint_class, "cache_reason", tracepoint_attr_cache_reason, 0);
}
