/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
#ifndef RUBY_VM_PROBES_CHURN_H
#define RUBY_VM_PROBES_CHURN_H
/*
 * vm_probes_churn.h - the hooks of vm_probes_churn.c and vm_probes_fallback.c.
 *
 * Included from vm_probes.h, and by files that know nothing of the VM.  The work that these hooks
 * surround dwarfs a call, so each simply makes one.
 */

#include "ruby/ruby.h"

enum rb_vm_probe_churn {
    VM_PROBE_CHURN_METHOD,
    VM_PROBE_CHURN_CONSTANT,
    VM_PROBE_CHURN_JIT,
    VM_PROBE_CHURN_REGEX,
    VM_PROBE_CHURN_EVAL,
    VM_PROBE_CHURN_EXCEPTION,
};

/* It lives on the C stack, and nothing points to it, so a longjmp may abandon it. */
struct rb_vm_probe_timer {
    uint64_t start; /* 0 if nothing watches */
    uint64_t charged;
    enum rb_vm_probe_churn kind;
    VALUE subject;
    ID name;
    void *tally;
    uintptr_t era;
};

void rb_vm_probe_churn_begin(struct rb_vm_probe_timer *timer, enum rb_vm_probe_churn kind,
                             VALUE subject, ID name);
void rb_vm_probe_churn_end(struct rb_vm_probe_timer *timer, VALUE result);

/*
 * These go around the work, in one scope.  For each kind, the arguments are:
 *
 *   METHOD     the class and the method's name, or Qundef and 0 for all methods
 *   CONSTANT   Qnil and the name
 *   EVAL       the source
 *   REGEX      Qtrue if it has been compiled before; at the end, the Regexp
 *   EXCEPTION  at the end, the exception, or Qnil if it is not to count
 */
#define VM_PROBE_CHURN_BEGIN(kind, subject, name) \
    struct rb_vm_probe_timer probe_timer; \
    rb_vm_probe_churn_begin(&probe_timer, VM_PROBE_CHURN_##kind, subject, name)
#define VM_PROBE_CHURN_END(result) \
    (RB_UNLIKELY(probe_timer.start) ? rb_vm_probe_churn_end(&probe_timer, result) : (void)0)

/* Ruby 3.1 drops all constants' caches at once.  This says whose change is about to cause it. */
void rb_vm_probe_constant_named(ID name);

/* YJIT calls the first for the blocks that it drops, and then the second.  name may be 0. */
void rb_vm_probe_jit_lose(size_t blocks);
void rb_vm_probe_jit_invalidated(const char *reason, ID name);

struct rb_execution_context_struct;
struct rb_call_data;

/* Compiled code has left a call to the VM, whose arguments are on the stack. */
void rb_vm_probe_fallback(struct rb_execution_context_struct *ec, struct rb_call_data *cd,
                          bool super);
#define VM_PROBE_FALLBACK(ec, cd, super) \
    VM_PROBE_IF(rb_vm_probe_events.at.fallbacks, rb_vm_probe_fallback(ec, cd, super))

#endif /* RUBY_VM_PROBES_CHURN_H */
