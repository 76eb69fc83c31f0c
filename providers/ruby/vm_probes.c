/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes.c - the functions behind the hooks in probes_helper.h.
 *
 * Included from vm.c, whose static functions it needs.  That also keeps every probe site in an
 * object that `dtrace -G` is given.
 */

#include "ruby/debug.h"
#include "ruby/encoding.h"
#include "ruby/version.h"

#ifdef _SDT_HAS_SEMAPHORES
/* The kernel can only arm a semaphore that is backed by the file, so not one in .bss. */
#define PROBE_ARMABLE __attribute__((used, section(".probes")))
#else
#define PROBE_ARMABLE
#endif

PROBE_ARMABLE union rb_vm_probe_guards rb_vm_probe_guards;
PROBE_ARMABLE union rb_vm_probe_events rb_vm_probe_events;

#define PROBE_GUARD_AT(member, offset) \
    STATIC_ASSERT(probe_guard_##member, \
                  offsetof(union rb_vm_probe_guards, count.member) == (offset))
PROBE_GUARD_AT(hit, 0);
PROBE_GUARD_AT(miss, 2);
PROBE_GUARD_AT(method_entry, 8);
PROBE_GUARD_AT(method_return, 10);
PROBE_GUARD_AT(cmethod_entry, 12);
PROBE_GUARD_AT(cmethod_return, 14);

#if RUBY_API_VERSION_MAJOR >= 3
#define PROBE_LOCK_ENTER() RB_VM_LOCK_ENTER()
#define PROBE_LOCK_LEAVE() RB_VM_LOCK_LEAVE()
#else
#define PROBE_LOCK_ENTER() ((void)0)
#define PROBE_LOCK_LEAVE() ((void)0)
#endif

/* The hooks are declared cold for their callers' sake, which would have GCC make them small. */
#ifdef __GNUC__
#define PROBE_HOT __attribute__((hot, noinline)) static
#define PROBE_APART __attribute__((noinline)) static
#else
#define PROBE_HOT static
#define PROBE_APART static
#endif

#define PROBE_LOOKUPS_P() \
    (VM_PROBE_ENABLED(INLINE_CACHE_HIT, hit) || VM_PROBE_ENABLED(INLINE_CACHE_MISS, miss))
#define PROBE_ENTRIES_P() \
    (VM_PROBE_ENABLED(METHOD_ENTRY, method_entry) || VM_PROBE_ENABLED(CMETHOD_ENTRY, cmethod_entry))
#define PROBE_RETURNS_P() \
    (VM_PROBE_ENABLED(METHOD_RETURN, method_return) || \
     VM_PROBE_ENABLED(CMETHOD_RETURN, cmethod_return))

/* The compiler's own helpers are hidden from TracePoint too, and take their frames away. */
static inline bool
probe_method_frame_p(const rb_control_frame_t *cfp)
{
    const unsigned long type = VM_FRAME_TYPE(cfp);

    return cfp->self != rb_mRubyVMFrozenCore &&
           (type == VM_FRAME_MAGIC_METHOD || type == VM_FRAME_MAGIC_CFUNC ||
            (type == VM_FRAME_MAGIC_BLOCK && VM_FRAME_BMETHOD_P(cfp)));
}

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "vm_probes_text.c"
#include "vm_probes_site.c"
#include "vm_probes_lookup.c"
#include "vm_probes_jit.c"
#ifdef VM_PROBE_METER
#include "vm_probes_meter.c"
#include "vm_probes_meter_cache.c"
#include "vm_probes_meter_site.c"
#else
#include "vm_probes_no_meter.c"
#endif
#include "vm_probes_cache.c"
#include "vm_probes_fallback.c"
#include "vm_probes_churn.c"
#include "vm_probes_clear.c"
#include "vm_probes_memory.c"
#include "vm_probes_census.c"
#include "vm_probes_holders.c"
#include "vm_probes_gvl.c"
#include "vm_probes_span.c"
#include "vm_probes_layout.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* The last argument of the method probes. */
enum {
    PROBE_FRAME_UNWIND = 1,
    PROBE_FRAME_SINGLETON = 2,
    PROBE_FRAME_DEPTH_SHIFT = 8,
};

#define PROBE_FIRE_METHOD(NAME, place, ec, frame) \
    RUBY_DTRACE_##NAME((place).klass.ptr, (place).method.ptr, (place).path.ptr, (place).line, \
                       (unsigned long)(uintptr_t)(ec), frame)

NOINLINE(static void probe_method_event(const rb_execution_context_t *ec, bool entry,
                                        unsigned long flags));

/* Every method probe fires here, while the method's frame is the current one. */
static void
probe_method_event(const rb_execution_context_t *ec, bool entry, unsigned long flags)
{
    const rb_control_frame_t *cfp = ec->cfp;
    const bool cfunc = VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_CFUNC;

    if (cfunc ? !(entry ? VM_PROBE_ENABLED(CMETHOD_ENTRY, cmethod_entry)
                        : VM_PROBE_ENABLED(CMETHOD_RETURN, cmethod_return))
              : !(entry ? VM_PROBE_ENABLED(METHOD_ENTRY, method_entry)
                        : VM_PROBE_ENABLED(METHOD_RETURN, method_return))) {
        return;
    }

    const int saved_errno = errno;
    const rb_callable_method_entry_t *me = rb_vm_frame_method_entry(cfp);
    const unsigned long depth = RUBY_VM_END_CONTROL_FRAME(ec) - cfp;
    unsigned long frame = depth << PROBE_FRAME_DEPTH_SHIFT | flags;
    struct probe_place place;

    if (probe_singleton_class_p(me->owner)) frame |= PROBE_FRAME_SINGLETON;
    probe_text_class(&place.klass, me->owner, false);
    probe_place_locate(&place, ec, me->def->original_id);

    if (cfunc && entry) {
        PROBE_FIRE_METHOD(CMETHOD_ENTRY, place, ec, frame);
    }
    else if (cfunc) {
        PROBE_FIRE_METHOD(CMETHOD_RETURN, place, ec, frame);
    }
    else if (entry) {
        /* The first instruction depends on which optional arguments were given. */
        place.line = FIX2INT(rb_iseq_first_lineno(cfp->iseq));
        PROBE_FIRE_METHOD(METHOD_ENTRY, place, ec, frame);
    }
    else {
        PROBE_FIRE_METHOD(METHOD_RETURN, place, ec, frame);
    }
    errno = saved_errno;
}

/* The current frame is new.  It may be a block's, or have been reported further in. */
PROBE_HOT void
probe_enter(rb_execution_context_t *ec)
{
    const rb_control_frame_t *cfp = ec->cfp;

    if (VM_ENV_FLAGS(cfp->ep, VM_FRAME_FLAG_ENTERED) || !probe_method_frame_p(cfp)) return;
    if (VM_PROBE_METERED_P()) probe_meter_enter(ec);
    if (PROBE_ENTRIES_P()) probe_method_event(ec, true, 0);
    VM_ENV_FLAGS_SET(cfp->ep, VM_FRAME_FLAG_ENTERED);
}

void
rb_vm_probe_enter(rb_execution_context_t *ec)
{
    probe_enter(ec);
}

/* An interrupt can still raise before the frame is gone; it must not return twice. */
#define PROBE_FORGET_FRAME(ec) VM_ENV_FLAGS_UNSET((ec)->cfp->ep, VM_FRAME_FLAG_PROBED)

PROBE_APART void
probe_leave_slowly(rb_execution_context_t *ec, bool unwinding)
{
    if (VM_ENV_FLAGS(ec->cfp->ep, VM_FRAME_FLAG_ENTERED) && PROBE_RETURNS_P()) {
        probe_method_event(ec, false, unwinding ? PROBE_FRAME_UNWIND : 0);
    }
    PROBE_FORGET_FRAME(ec);
    probe_jit_leave(ec);
}

PROBE_HOT void
probe_leave(rb_execution_context_t *ec, bool unwinding)
{
    if (LIKELY(VM_PROBE_METERED_P())) {
        probe_meter_leave(ec);
        if (LIKELY(!PROBE_RETURNS_P())) {
            PROBE_FORGET_FRAME(ec);
            return;
        }
    }
    probe_leave_slowly(ec, unwinding);
}

void
rb_vm_probe_leave(rb_execution_context_t *ec, bool unwinding)
{
    probe_leave(ec, unwinding);
}

/* Leaves the stack as it is, since a backtrace may yet show it. */
void
rb_vm_probe_abandon(rb_execution_context_t *ec, const rb_control_frame_t *kept)
{
    rb_control_frame_t *const top = ec->cfp;

    if (!kept) kept = RUBY_VM_END_CONTROL_FRAME(ec);
    for (; ec->cfp < kept; ec->cfp = RUBY_VM_PREVIOUS_CONTROL_FRAME(ec->cfp)) {
        VM_PROBE_UNWIND(ec);
    }
    ec->cfp = top;
}

PROBE_HOT VALUE
probe_send(rb_execution_context_t *ec, struct rb_call_data *cd, VALUE block_handler, bool super)
{
    const VALUE *recv = ec->cfp->sp - PROBE_CALL_ARGC(cd) - 1;

    if (!probe_meter_shortcut(cd, ec->cfp->pc, recv)) {
        if (UNLIKELY(probe_jit_due_p(ec, cd))) {
            return probe_jit_resume(ec, cd, block_handler, super);
        }
        if (VM_PROBE_CACHE_P()) probe_cache_send(ec, cd, *recv, super);
        probe_meter_attend(ec);
    }

    const VALUE val = super ? (vm_sendish)(ec, ec->cfp, cd, block_handler, VM_SEARCH_SUPER)
                            : (vm_sendish)(ec, ec->cfp, cd, block_handler, VM_SEARCH_METHOD);
    if (VM_PROBE_METHOD_P() && val == Qundef) probe_enter(ec);
    return val;
}

/* Stands in for vm_sendish() while anything wants to see calls. */
VALUE
rb_vm_probe_send(rb_execution_context_t *ec, struct rb_call_data *cd, VALUE block_handler,
                 bool super)
{
    return probe_send(ec, cd, block_handler, super);
}

#if RUBY_API_VERSION_CODE < 30300
/* For mjit.h, which is included ahead of probes.h. */
bool
rb_vm_probe_any_p(void)
{
    return VM_PROBE_ANY_P();
}
#endif

#if RUBY_API_VERSION_CODE >= 30400
/* For Prism.  parse.y has sites of its own. */
void
rb_vm_probe_parse_begin(const char *path, int line)
{
    if (RUBY_DTRACE_PARSE_BEGIN_ENABLED()) RUBY_DTRACE_PARSE_BEGIN(path ? path : "", line);
}

void
rb_vm_probe_parse_end(const char *path, int line)
{
    if (RUBY_DTRACE_PARSE_END_ENABLED()) RUBY_DTRACE_PARSE_END(path ? path : "", line);
}
#endif
