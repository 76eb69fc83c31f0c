/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_jit.c - gives running methods back to YJIT when the watchers have gone.
 *
 * Included from vm_probes.c.  While calls are watched, compiled code hands its frames to the
 * interpreter, and Ruby enters compiled code only where a method starts, or where it goes on after
 * an exception or a `break`.  A method that loops for hours would stay interpreted.
 *
 * So two bits among the guards divert one more send after the last watcher.  That send flags the
 * frames on the stacks as displaced, makes its call, and then continues its own frame as `break`
 * would.  Each displaced frame passes the turn to its caller as it returns.  None of this adds a
 * test to a path that an idle process takes for each call.
 */

/* Whether a JIT would be running code, were nothing watching. */
static inline bool
probe_jit_on_p(void)
{
#if RUBY_API_VERSION_CODE >= 30300
    return rb_yjit_enabled_p || rb_rjit_call_p;
#elif RUBY_API_VERSION_CODE >= 30100 && USE_MJIT
    return mjit_call_p || rb_yjit_enabled_p();
#elif USE_MJIT
    return mjit_call_p;
#else
    return false;
#endif
}

#if RUBY_API_VERSION_CODE >= 30300 && USE_YJIT

/* The meter's shortcuts wait for the bit, so that its first send sets it, with or without YJIT. */
#define PROBE_METER_ALONE (VM_PROBE_BELL_BIT | VM_PROBE_JIT_WATCHED)

static bool
probe_watched_p(void)
{
    return (rb_vm_probe_guards.count.hooks & ~VM_PROBE_JIT_BITS) || PROBE_LOOKUPS_P() ||
           PROBE_ENTRIES_P() || PROBE_RETURNS_P();
}

/* Gives the bits as they were. */
static rb_atomic_t
probe_jit_set_bits(rb_atomic_t bits)
{
    rb_atomic_t *const word = &rb_vm_probe_guards.count.hooks;
    rb_atomic_t seen = *word;

    while ((seen & VM_PROBE_JIT_BITS) != bits) {
        const rb_atomic_t found = ATOMIC_CAS(*word, seen, (seen & ~VM_PROBE_JIT_BITS) | bits);

        if (found == seen) break;
        seen = found;
    }
    return seen & VM_PROBE_JIT_BITS;
}

static bool
probe_displaced_p(const rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    return cfp < RUBY_VM_END_CONTROL_FRAME(ec) && VM_ENV_FLAGS(cfp->ep, VM_FRAME_FLAG_DISPLACED);
}

/* The callers of a flagged frame are flagged already, so no frame is visited twice. */
static void
probe_jit_displace(const rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    for (; cfp < RUBY_VM_END_CONTROL_FRAME(ec) && !probe_displaced_p(ec, cfp); cfp++) {
        VM_ENV_FLAGS_SET(cfp->ep, VM_FRAME_FLAG_DISPLACED);
    }
}

/* The body of a file or class runs once, so YJIT would hardly ever have compiled it. */
static bool
probe_resumable_p(const rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    if (!probe_displaced_p(ec, cfp) || !VM_FRAME_RUBYFRAME_P(cfp) || !cfp->pc) return false;

    const struct rb_iseq_constant_body *body = ISEQ_BODY(cfp->iseq);
    return body->type == ISEQ_TYPE_METHOD || body->type == ISEQ_TYPE_BLOCK || body->yjit_payload;
}

/* Has the next jit_compile_exception() give code for the current frame. */
static void
probe_jit_prepare(const rb_execution_context_t *ec)
{
    struct rb_iseq_constant_body *body = ISEQ_BODY(ec->cfp->iseq);

    if (!body->jit_exception) body->jit_exception_calls = rb_yjit_call_threshold - 1;
}

/* At a diverted send that the meter has no shortcut for.  True if its frame is to be resumed. */
PROBE_APART bool
probe_jit_send(const rb_execution_context_t *ec, const struct rb_call_data *cd)
{
    const bool watched = probe_watched_p();
    const rb_atomic_t bits = probe_jit_set_bits(watched ? VM_PROBE_JIT_WATCHED : 0);

    if (watched || !bits || !rb_yjit_enabled_p) return false;
    if (bits & VM_PROBE_JIT_WATCHED) {
        const rb_thread_t *th = NULL;

        ccan_list_for_each(&rb_ec_ractor_ptr(ec)->threads.set, th, lt_node)
        {
            if (th->ec && th->ec->cfp) probe_jit_displace(th->ec, th->ec->cfp);
        }
    }
    return probe_resumable_p(ec, ec->cfp) && !(vm_ci_flag(cd->ci) & VM_CALL_TAILCALL);
}

static inline bool
probe_jit_due_p(const rb_execution_context_t *ec, const struct rb_call_data *cd)
{
    const rb_atomic_t above_hooks = rb_vm_probe_guards.count.hooks & ~VM_PROBE_HOOKS_MASK;

    return above_hooks != PROBE_METER_ALONE && (above_hooks || rb_yjit_enabled_p) &&
           probe_jit_send(ec, cd);
}

/* Makes the call to its end, and then jumps to vm_exec(), which enters compiled code. */
PROBE_APART VALUE
probe_jit_resume(rb_execution_context_t *ec, struct rb_call_data *cd, VALUE block_handler,
                 bool super)
{
    VALUE val = rb_vm_probe_send(ec, cd, block_handler, super);

    VM_EXEC(ec, val);
    /* A `break` clears these, which the program could notice. */
    if (!NIL_P(ec->errinfo) || ec->raised_flag) return val;

    ec->errinfo = (VALUE)THROW_DATA_NEW(val, ec->cfp, TAG_BREAK);
    probe_jit_prepare(ec);
    EC_JUMP_TAG(ec, TAG_BREAK);
}

/* The interpreter is about to pop a flagged frame.  Its fiber may have slept through the rest. */
static void
probe_jit_leave(const rb_execution_context_t *ec)
{
    const rb_control_frame_t *caller = RUBY_VM_PREVIOUS_CONTROL_FRAME(ec->cfp);

    if (!rb_yjit_enabled_p || probe_watched_p()) return;
    probe_jit_displace(ec, caller);
    if (probe_resumable_p(ec, caller)) {
        ATOMIC_OR(rb_vm_probe_guards.count.hooks, VM_PROBE_JIT_RETURNED);
    }
}

/* Compiled code pops a frame without a look at its flags, so its callers are resumed from here. */
VALUE
rb_vm_probe_run_displaced(rb_execution_context_t *ec, rb_jit_func_t func)
{
    while (func) {
        rb_control_frame_t *const cfp = ec->cfp;

        /* It is to come back here, and not into what its caller was running before. */
        cfp->jit_return = NULL;

        const VALUE val = func(ec, cfp);
        if (val != Qundef || ec->cfp <= cfp || !probe_resumable_p(ec, ec->cfp)) return val;
        probe_jit_prepare(ec);
        func = jit_compile_exception(ec);
    }
    return Qundef;
}

#else /* The other JITs can enter a method only at its start. */

#define PROBE_METER_ALONE VM_PROBE_BELL_BIT
#define probe_jit_due_p(ec, cd) false
#define probe_jit_resume(ec, cd, block_handler, super) Qundef
#define probe_jit_leave(ec) ((void)0)

#endif
