/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_meter.c - Ruby's side of the meter, and its counting of calls.
 *
 * Included from vm_probes.c.  A lane belongs to a Ractor, and a stack to a fiber.  A frame's level
 * is its depth, and it is running for as long as the frame at that depth is flagged as entered.
 */

#if VM_PROBE_HAS_JOBS
#define METER_JOBS 0x783 /* also METER_KEEP_JIT, METER_SPANS, METER_MEMORY and METER_CHURN */
#else
#define METER_JOBS 3 /* METER_CALLS and METER_CACHE */
#endif
#define METER_IS_LOUD(job) ((job) == METER_CALLS || ((job) == METER_CACHE && !probe_jit_kept_p()))
#define METER_REASON_NAMES probe_reason_names
#define METER_MAILBOX rb_vm_probe_mailbox
#define METER_BELL rb_vm_probe_guards.meter.hooks[VM_PROBE_BELL]
#define METER_CALL_BELL rb_vm_probe_guards.meter.call_bell
#define METER_MEMORY_BELL rb_vm_probe_events.at.memory
#define METER_CHURN_BELL rb_vm_probe_events.at.churn
#define METER_BELLS_TEXT \
    "rb_vm_probe_guards + 4 + " METER_TEXT( \
        VM_PROBE_BELL) ", rb_vm_probe_guards + 16, " \
                       "rb_vm_probe_events + 2, rb_vm_probe_events + 4"

static bool probe_jit_kept_p(void);

#include "meter.c" /* NOLINT(bugprone-suspicious-include) */

STATIC_ASSERT(probe_bell, offsetof(union rb_vm_probe_guards, meter.hooks) == 4);
STATIC_ASSERT(probe_call_bell, offsetof(union rb_vm_probe_guards, meter.call_bell) == 16);
STATIC_ASSERT(probe_memory_bell, offsetof(union rb_vm_probe_events, at.memory) == 2);
STATIC_ASSERT(probe_churn_bell, offsetof(union rb_vm_probe_events, at.churn) == 4);

#if RUBY_API_VERSION_MAJOR >= 3
#define PROBE_METER_OWNER(ec) rb_ec_ractor_ptr(ec)
#else
#define PROBE_METER_OWNER(ec) GET_VM()
#endif

METER_INLINE struct meter_lane *
probe_meter_begin(const rb_execution_context_t *ec, unsigned job)
{
    struct meter_lane *lane = meter_try_begin(PROBE_METER_OWNER(ec), job);

    if (LIKELY(lane != NULL)) return lane;
    return meter_wants(job) ? meter_begin(PROBE_METER_OWNER(ec), job) : NULL;
}

/* Called for each new path or site, since a program can turn its JIT on at any time. */
static void
probe_meter_note_jit(void)
{
    if (probe_jit_on_p()) meter_note(METER_JIT_STOOD_ASIDE);
}

/* Hashes the name, since a class can move, get a name, or leave its address to another. */
METER_INLINE uint64_t
probe_meter_mix_class(uint64_t hash, VALUE klass)
{
    bool metaclass;
    const VALUE mod = probe_named_module(klass, &metaclass), name = rb_class_path_cached(mod);

    hash = meter_mix(hash, (uint64_t)metaclass << 63);
    return RTEST(name) ? meter_mix_bytes(hash, RSTRING_PTR(name), RSTRING_LEN(name))
                       : meter_mix(hash, mod);
}

METER_INLINE uint64_t
probe_meter_method_key(const rb_callable_method_entry_t *me)
{
    return probe_meter_mix_class(me->def->method_serial * 2 + probe_singleton_class_p(me->owner),
                                 me->owner);
}

static const char *
probe_meter_name_method(struct meter_lane *lane, const void *subject)
{
    const rb_control_frame_t *cfp = subject;
    const rb_callable_method_entry_t *me = rb_vm_frame_method_entry(cfp);
    const bool cfunc = VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_CFUNC;
    const uint32_t flags = METER_RUBY | (cfunc ? METER_NATIVE : 0) |
                           (probe_singleton_class_p(me->owner) ? METER_SINGLETON : 0);
    struct probe_place place;

    probe_text_class(&place.klass, me->owner, false);
    probe_text_string(&place.method, rb_id2str(me->def->original_id));
    probe_text_string(&place.path, cfunc ? Qnil : rb_iseq_path(cfp->iseq));
    place.line = cfunc ? 0 : FIX2INT(rb_iseq_first_lineno(cfp->iseq));
    return meter_name(lane, flags, place.line, place.method.ptr, place.klass.ptr, place.path.ptr);
}

#define PROBE_LEVEL(ec) ((int32_t)(RUBY_VM_END_CONTROL_FRAME(ec) - (ec)->cfp))
#define PROBE_FRAME_AT(ec, level) (RUBY_VM_END_CONTROL_FRAME(ec) - (level))

/*
 * Takes in the methods that run between the lane's top frame and that level.  The flag brings word
 * of their return, unless JIT code is running them; then its absence tells.
 */
static void
probe_meter_adopt(struct meter_lane *lane, const rb_execution_context_t *ec, int32_t last)
{
    for (int32_t level = lane->top->level < 0 ? 1 : lane->top->level + 1; level <= last; level++) {
        const rb_control_frame_t *cfp = PROBE_FRAME_AT(ec, level);
        const rb_callable_method_entry_t *me =
            probe_method_frame_p(cfp) ? rb_vm_frame_method_entry(cfp) : NULL;

        if (!me) continue;
        if (!meter_enter(lane, probe_meter_method_key(me), probe_meter_name_method, cfp, NULL,
                         level, true)) {
            break;
        }
        VM_ENV_FLAGS_SET(cfp->ep, VM_FRAME_FLAG_ENTERED);
    }
}

METER_INLINE bool
probe_meter_running_p(const struct meter_frame *frame, const rb_execution_context_t *ec,
                      int32_t last)
{
    return frame->level < 0 ||
           (frame->level <= last &&
            VM_ENV_FLAGS(PROBE_FRAME_AT(ec, frame->level)->ep, VM_FRAME_FLAG_ENTERED));
}

/* Whether this is the fiber that a living thread began with. */
static bool
probe_thread_stack_p(const rb_execution_context_t *ec)
{
    const rb_thread_t *th = rb_ec_thread_ptr(ec);

    return th->status != THREAD_KILLED && (!th->root_fiber || th->root_fiber == ec->fiber_ptr);
}

/* Leaves the lane with frames of this fiber, up to that level.  False if there is no room. */
METER_APART bool
probe_meter_settle(struct meter_lane *lane, const rb_execution_context_t *ec, int32_t last)
{
    if (lane->stack_id != ec) {
        const enum meter_switch found = meter_switch(lane, ec, rb_ec_thread_ptr(ec));

        if (found == METER_NO_STACK) return false;
        /* A fiber that was abandoned may have left its address to this one. */
        if (found == METER_NEW_STACK || !probe_meter_running_p(lane->top, ec, last)) {
            meter_restart(lane);
            probe_meter_adopt(lane, ec, last);
        }
        if (found == METER_NEW_STACK && probe_thread_stack_p(ec)) meter_adopt_thread(lane);
    }
    while (!probe_meter_running_p(lane->top, ec, last)) {
        meter_drop(lane);
    }
    return true;
}

METER_APART void
probe_meter_enter_slowly(const rb_execution_context_t *ec, uint64_t key)
{
    struct meter_lane *lane = probe_meter_begin(ec, METER_CALLS);
    if (!lane) return;

    if (probe_meter_settle(lane, ec, PROBE_LEVEL(ec) - 1)) {
        meter_enter(lane, key, probe_meter_name_method, ec->cfp, NULL, PROBE_LEVEL(ec), false);
    }
    meter_end(lane);
    probe_meter_note_jit();
}

METER_INLINE void
probe_meter_enter(const rb_execution_context_t *ec)
{
    const uint64_t key = probe_meter_method_key(rb_vm_frame_method_entry(ec->cfp));
    const int32_t level = PROBE_LEVEL(ec);
    struct meter_lane *lane = meter_try_begin(PROBE_METER_OWNER(ec), METER_CALLS);

    if (LIKELY(lane != NULL)) {
        const bool done = lane->stack_id == ec && probe_meter_running_p(lane->top, ec, level - 1) &&
                          meter_quick_enter(lane, key, NULL, level);
        meter_end(lane);
        if (LIKELY(done)) return;
    }
    probe_meter_enter_slowly(ec, key);
}

METER_APART void
probe_meter_leave_slowly(const rb_execution_context_t *ec)
{
    struct meter_lane *lane = probe_meter_begin(ec, METER_CALLS);
    if (!lane) return;

    if (probe_meter_settle(lane, ec, PROBE_LEVEL(ec))) {
        /*
         * A continuation can bring back frames that had returned.  But if none was ever above the
         * top, this one found no room, and a search at each return would take quadratic time.
         */
        if (lane->top->above) probe_meter_adopt(lane, ec, PROBE_LEVEL(ec));
        if (lane->top->level == PROBE_LEVEL(ec)) meter_leave(lane);
    }
    meter_end(lane);
}

METER_INLINE void
probe_meter_leave(const rb_execution_context_t *ec)
{
    struct meter_lane *lane = meter_try_begin(PROBE_METER_OWNER(ec), METER_CALLS);

    if (LIKELY(lane != NULL)) {
        const bool on_top = lane->stack_id == ec && lane->top->level == PROBE_LEVEL(ec);
        if (LIKELY(on_top)) meter_quick_leave(lane);
        meter_end(lane);
        if (LIKELY(on_top)) return;
    }
    probe_meter_leave_slowly(ec);
}

void
rb_vm_probe_before_exec(VALUE envp_str)
{
    extern char **environ;

    meter_before_exec(envp_str ? (char **)RB_IMEMO_TMPBUF_PTR(envp_str) : environ);
}

void
rb_vm_probe_thread_begin(const rb_execution_context_t *ec)
{
    if (METER_CALL_BELL) meter_begin_thread(PROBE_METER_OWNER(ec), ec, rb_ec_thread_ptr(ec));
}

void
rb_vm_probe_thread_end(const rb_execution_context_t *ec)
{
    meter_end_thread(PROBE_METER_OWNER(ec), ec, rb_ec_thread_ptr(ec));
}

void
rb_vm_probe_ractor_end(const rb_execution_context_t *ec)
{
    rb_vm_probe_thread_end(ec);
    meter_release(PROBE_METER_OWNER(ec));
}
