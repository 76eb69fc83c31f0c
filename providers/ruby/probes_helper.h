/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
#ifndef RUBY_PROBES_HELPER_H
#define RUBY_PROBES_HELPER_H
/*
 * probes_helper.h - the hooks in the VM's fast paths.  Include it after probes.h.
 *
 * Each hook is one test and a call to a cold function in vm_probes*.c.  No probe site may be
 * inlined into a fast path: its asm statement counts against the compiler's inlining budget.
 */

#include "vm_probes.h"

#ifdef _SDT_HAS_SEMAPHORES
/*
 * SystemTap's <sys/sdt.h> records the address PROVIDER_NAME_semaphore in each probe's note.
 * Point those of the probes on the call path into rb_vm_probe_guards.  The text goes to the
 * assembler; vm_probes.c asserts the offsets.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ruby_inline__cache__hit_semaphore rb_vm_probe_guards + 0
#define ruby_inline__cache__miss_semaphore rb_vm_probe_guards + 2
#define ruby_method__entry_semaphore rb_vm_probe_guards + 8
#define ruby_method__return_semaphore rb_vm_probe_guards + 10
#define ruby_cmethod__entry_semaphore rb_vm_probe_guards + 12
#define ruby_cmethod__return_semaphore rb_vm_probe_guards + 14
#define ruby_object__sample_semaphore rb_vm_probe_events + 0
/* NOLINTEND(bugprone-macro-parentheses) */
/* This only keeps a semaphore from being discarded as unused, and wants it to be a variable. */
#undef _SDT_NOTE_SEMAPHORE_USE
#define _SDT_NOTE_SEMAPHORE_USE(provider, name)

#define VM_PROBE_ENABLED(NAME, member) (rb_vm_probe_guards.count.member != 0)
#define VM_PROBE_CACHE_P() (rb_vm_probe_guards.any.cache != 0)
#define VM_PROBE_METHOD_P() \
    ((rb_vm_probe_guards.any.method | rb_vm_probe_guards.meter.call_bell) != 0)
#define VM_PROBE_CMETHOD_P() vm_probe_cmethod_p()
#define VM_PROBE_ANY_P() vm_probe_any_p()

#if defined(__linux__) && defined(__LP64__)
#define VM_PROBE_METER 1
#endif

ALWAYS_INLINE(static inline bool vm_probe_cmethod_p(void));
static inline bool
vm_probe_cmethod_p(void)
{
    uint64_t with_bell;

    __builtin_memcpy(&with_bell, (const char *)&rb_vm_probe_guards + 12, sizeof(with_bell));
    return with_bell != 0;
}

ALWAYS_INLINE(static inline bool vm_probe_any_p(void));
static inline bool
vm_probe_any_p(void)
{
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
    /* If GCC sees the address, it may load it at the end of every instruction in vm_exec_core(). */
    uint64_t scratch;
    bool any;
    __asm__ volatile("movq rb_vm_probe_guards(%%rip), %1\n\torq rb_vm_probe_guards+8(%%rip), %1"
                     : "=@ccnz"(any), "=r"(scratch));
    return any;
#else
    return (rb_vm_probe_guards.word[0] | rb_vm_probe_guards.word[1]) != 0;
#endif
}
#else
/* A native DTrace patches the tests in place; without any, they are constants. */
#define VM_PROBE_ENABLED(NAME, member) RUBY_DTRACE_##NAME##_ENABLED()
#define VM_PROBE_CACHE_P() \
    (rb_vm_probe_guards.count.hooks || RUBY_DTRACE_INLINE_CACHE_HIT_ENABLED() || \
     RUBY_DTRACE_INLINE_CACHE_MISS_ENABLED())
#define VM_PROBE_METHOD_P() \
    (RUBY_DTRACE_METHOD_ENTRY_ENABLED() || RUBY_DTRACE_METHOD_RETURN_ENABLED())
#define VM_PROBE_CMETHOD_P() \
    (RUBY_DTRACE_CMETHOD_ENTRY_ENABLED() || RUBY_DTRACE_CMETHOD_RETURN_ENABLED())
#define VM_PROBE_ANY_P() (VM_PROBE_CACHE_P() || VM_PROBE_METHOD_P() || VM_PROBE_CMETHOD_P())
#endif

#ifdef VM_PROBE_METER
#define VM_PROBE_METERED_P() (rb_vm_probe_guards.meter.hooks[VM_PROBE_BELL] != 0)
#else
#define VM_PROBE_METERED_P() 0
#endif

/*
 * A frame whose return is to be seen, because its entry was, or because a watcher may have taken it
 * from YJIT.  `leave` tests these flags together with VM_FRAME_FLAG_FINISH, so they cost nothing.
 */
#define VM_FRAME_FLAG_ENTERED 0x8000
#define VM_FRAME_FLAG_DISPLACED 0x4000
#define VM_FRAME_FLAG_PROBED (VM_FRAME_FLAG_ENTERED | VM_FRAME_FLAG_DISPLACED)

#ifdef MJIT_HEADER
/* MJIT's code has its own test before each call, and never runs a probed frame. */
#define VM_PROBE_IF(condition, action) ((void)0)
#else
#define VM_PROBE_IF(condition, action) (UNLIKELY(condition) ? (action) : (void)0)

COLDFUNC NOINLINE(void rb_vm_probe_enter(rb_execution_context_t *ec));
COLDFUNC NOINLINE(void rb_vm_probe_leave(rb_execution_context_t *ec, bool unwinding));
COLDFUNC NOINLINE(void rb_vm_probe_cache_clear(VALUE klass, ID mid));
COLDFUNC NOINLINE(void rb_vm_probe_cache_check(struct rb_call_data *cd, VALUE recv));
COLDFUNC NOINLINE(VALUE rb_vm_probe_send(rb_execution_context_t *ec, struct rb_call_data *cd,
                                         VALUE block_handler, bool super));
#if defined(USE_YJIT) && USE_YJIT
COLDFUNC NOINLINE(VALUE rb_vm_probe_run_displaced(rb_execution_context_t *ec, rb_jit_func_t func));
#endif
#endif

/* The frame of a method was just pushed. */
#define VM_PROBE_METHOD_ENTRY(ec) VM_PROBE_IF(VM_PROBE_METHOD_P(), rb_vm_probe_enter(ec))
#define VM_PROBE_CMETHOD_ENTRY(ec) VM_PROBE_IF(VM_PROBE_CMETHOD_P(), rb_vm_probe_enter(ec))

/* A call handler gave val, which is Qundef if it has pushed a frame that is yet to run. */
#define VM_PROBE_CALLED(ec, val) \
    VM_PROBE_IF(VM_PROBE_METHOD_P() && (val) == Qundef, rb_vm_probe_enter(ec))

/* The current frame, of any kind, is about to be popped. */
#define VM_PROBE_RETURN(ec, flags) \
    VM_PROBE_IF((flags)&VM_FRAME_FLAG_PROBED, rb_vm_probe_leave(ec, false))
#define VM_PROBE_UNWIND(ec) \
    VM_PROBE_IF(VM_ENV_FLAGS((ec)->cfp->ep, VM_FRAME_FLAG_PROBED), rb_vm_probe_leave(ec, true))

/* Runs the compiled code that continues the current frame after an exception or a `break`. */
#define VM_PROBE_RUN_HANDLER(ec, func) \
    (UNLIKELY(VM_ENV_FLAGS((ec)->cfp->ep, VM_FRAME_FLAG_DISPLACED)) \
         ? rb_vm_probe_run_displaced(ec, func) \
         : (func)(ec, (ec)->cfp))

/* Caches of the method mid (0: any) of klass (Qundef: any) are about to be invalidated. */
#define VM_PROBE_CACHE_CLEAR(klass, mid) \
    VM_PROBE_IF(RUBY_DTRACE_METHOD_CACHE_CLEAR_ENABLED() || VM_PROBE_METERED_P(), \
                rb_vm_probe_cache_clear(klass, mid))

/* An instruction such as opt_eq is about to ask its cache whether it can skip the call. */
#define VM_PROBE_CACHE_CHECK(cd, recv) \
    VM_PROBE_IF(VM_PROBE_CACHE_P(), rb_vm_probe_cache_check(cd, recv))

#endif /* RUBY_PROBES_HELPER_H */
