/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
#ifndef RUBY_VM_PROBES_H
#define RUBY_VM_PROBES_H
/*
 * vm_probes.h - what the files outside vm.c need to know about the probes.
 *
 * This header does not need the generated probes.h; probes_helper.h does.
 */

#include "ruby/ruby.h"
#include "ruby/version.h"
#include "ruby_atomic.h"
#include "vm_core.h"

#define VM_EVENT_INLINE_CACHE (RUBY_EVENT_INLINE_CACHE_HIT | RUBY_EVENT_INLINE_CACHE_MISS)

/*
 * Everything that can ask to see calls, packed so that two loads tell whether anything does.
 * JIT code tests both words before each call, and leaves the call to the interpreter unless they
 * are zero.
 *
 * The shorts are the probes' semaphores, where the platform has such things.  They are counters
 * that the kernel and other processes change at any time: never assign to one.
 *
 * The meter has two bells, which a tracer sets from outside.  One is the top byte of the count of
 * hooks.  The other, for calls, lies where one load takes it in with the C methods' semaphores.
 */
union rb_vm_probe_guards {
    struct {
        unsigned short hit, miss;
        rb_atomic_t hooks; /* event hooks that want a cache event, in all Ractors */
        unsigned short method_entry, method_return;
        unsigned short cmethod_entry, cmethod_return;
    } count;
    struct {
        uint64_t cache;
        uint32_t method, cmethod;
    } any;
    uint64_t word[2];
    struct {
        uint32_t unused;
        unsigned char hooks[4];
        uint32_t unused_too[2];
        unsigned char call_bell, zero[3];
    } meter;
};

#ifdef WORDS_BIGENDIAN
#define VM_PROBE_BELL 0
#else
#define VM_PROBE_BELL 3
#endif
#define VM_PROBE_BELL_BIT 0x1000000U
#define VM_PROBE_HOOKS_MASK 0x3fffffU

/* Between the count of hooks and the bell: why vm_probes_jit.c wants to see one more send. */
#define VM_PROBE_JIT_WATCHED 0x400000U
#define VM_PROBE_JIT_RETURNED 0x800000U
#define VM_PROBE_JIT_BITS (VM_PROBE_JIT_WATCHED | VM_PROBE_JIT_RETURNED)

/* What watches rarer events, and leaves the JIT alone.  The same warnings hold. */
union rb_vm_probe_events {
    struct {
        unsigned short object_sample; /* a semaphore */
        unsigned char memory, polled; /* a bell; and the probe's state, where it has no semaphore */
        unsigned char churn;          /* a bell */
        unsigned char spans, fallbacks;
    } at;
    uint32_t allocations;
};

#if defined(__GNUC__) && defined(__ELF__)
/* Saves a load through the GOT on every call. */
#define VM_PROBE_HIDDEN __attribute__((visibility("hidden")))
#else
#define VM_PROBE_HIDDEN
#endif

VM_PROBE_HIDDEN extern union rb_vm_probe_guards rb_vm_probe_guards;
VM_PROBE_HIDDEN extern union rb_vm_probe_events rb_vm_probe_events;

/* Ruby 2 has no hooks for spans, memory or churn. */
#define VM_PROBE_HAS_JOBS (RUBY_API_VERSION_MAJOR >= 3)

/* To be called once as each event hook is made, and once as it goes. */
static inline void
vm_probe_hook_added(rb_event_flag_t events)
{
    if (events & VM_EVENT_INLINE_CACHE) ATOMIC_INC(rb_vm_probe_guards.count.hooks);
}

static inline void
vm_probe_hook_removed(rb_event_flag_t *events)
{
    if (*events & VM_EVENT_INLINE_CACHE) ATOMIC_DEC(rb_vm_probe_guards.count.hooks);
    *events &= ~VM_EVENT_INLINE_CACHE;
}

void rb_vm_probe_init_tracepoint(VALUE tracepoint_class);

bool rb_vm_probe_sites_p(const struct rb_iseq_constant_body *body);
void rb_vm_probe_sites_free(struct rb_vm_probe_sites *sites);
void rb_vm_probe_sites_mark_and_move(struct rb_vm_probe_sites *sites, bool reference_updating);

/* Async-signal-safe.  envp_str is the new environment, or 0 for this process's own. */
void rb_vm_probe_before_exec(VALUE envp_str);
void rb_vm_probe_thread_begin(const rb_execution_context_t *ec);
void rb_vm_probe_thread_end(const rb_execution_context_t *ec);
void rb_vm_probe_ractor_end(const rb_execution_context_t *ec);

/* An exception was caught in C, and nothing will pop the frames above kept (NULL: any frame). */
void rb_vm_probe_abandon(rb_execution_context_t *ec, const rb_control_frame_t *kept);

void rb_vm_probe_parse_begin(const char *path, int line);
void rb_vm_probe_parse_end(const char *path, int line);

#include "vm_probes_churn.h"
#include "vm_probes_memory.h"
#include "vm_probes_span.h"

#endif /* RUBY_VM_PROBES_H */
