/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_churn.c - work that is thrown away and done again.
 *
 * Included from vm_probes.c.  An event's cost is the time between its two hooks, less that of the
 * events inside it and of counting them.
 */

#if VM_PROBE_HAS_JOBS

#include "ruby/re.h"

#ifdef VM_PROBE_METER
#include "meter_churn.c" /* NOLINT(bugprone-suspicious-include) */
#define PROBE_CHURN_METERED_P() (METER_CHURN_BELL != 0)
#else
#define PROBE_CHURN_METERED_P() false
#endif

#ifdef RB_THREAD_LOCAL_SPECIFIER
#define PROBE_PER_THREAD static RB_THREAD_LOCAL_SPECIFIER
#else
#define PROBE_PER_THREAD static
#endif

/* The time that this thread's finished events have taken. */
PROBE_PER_THREAD uint64_t probe_churn_charged;

/* The VM's lock guards these. */
static ID probe_changed_constant;
static struct rb_vm_probe_timer probe_jit_timer;
static long probe_jit_blocks;

static uint64_t
probe_churn_now(void)
{
#ifdef CLOCK_MONOTONIC
    struct timespec now;

    if (clock_gettime(CLOCK_MONOTONIC, &now) == 0) {
        return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    }
#endif
    return 1;
}

static bool
probe_churn_watched_p(enum rb_vm_probe_churn kind)
{
    return PROBE_CHURN_METERED_P() ||
           (kind == VM_PROBE_CHURN_CONSTANT && RUBY_DTRACE_CONSTANT_CACHE_CLEAR_ENABLED()) ||
           (kind == VM_PROBE_CHURN_JIT && RUBY_DTRACE_JIT_INVALIDATE_ENABLED()) ||
           (kind == VM_PROBE_CHURN_REGEX && RUBY_DTRACE_REGEX_COMPILE_ENABLED()) ||
           (kind == VM_PROBE_CHURN_EVAL && RUBY_DTRACE_EVAL_STRING_ENABLED());
}

#ifdef VM_PROBE_METER
static bool
probe_ends_with_p(VALUE str, const char *end)
{
    const long length = (long)strlen(end);

    return RSTRING_LEN(str) >= length && memcmp(RSTRING_END(str) - length, end, length) == 0;
}

/* Rails runs its whole server from within one file that it requires. */
static bool
probe_loading_p(const rb_execution_context_t *ec)
{
    for (const rb_control_frame_t *cfp = ec->cfp; cfp && cfp < RUBY_VM_END_CONTROL_FRAME(ec);
         cfp++) {
        if (VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_TOP && cfp->iseq && cfp->pc &&
            probe_ends_with_p(rb_iseq_path(cfp->iseq), ".rb") &&
            !probe_ends_with_p(rb_iseq_path(cfp->iseq), "/rails/commands.rb")) {
            return true;
        }
    }
    return false;
}
#endif

static void
probe_churn_count(struct rb_vm_probe_timer *timer, const char *subject, long blocks)
{
#ifdef VM_PROBE_METER
    static const char *const kinds[] = {"method", "constant", "jit", "regex", "eval", "exception"};
    const rb_execution_context_t *ec = GET_EC();
    struct meter_lane *lane = METER_CHURN_BELL ? probe_meter_begin(ec, METER_CHURN) : NULL;

    if (!lane) return;

    const struct meter_node *place = meter_churn_is_crowded() && probe_loading_p(ec)
                                         ? meter_churn_startup(lane, lane->tables.root)
                                         : probe_meter_here(lane, ec);
    timer->tally = meter_churn_count(lane, place, kinds[timer->kind], subject, blocks);
    timer->era = meter_churn_era(lane);
    meter_end(lane);
#endif
}

/* Adds the start of a source.  Most are ASCII, which needs no decoding. */
static void
probe_text_add_source(struct probe_text *text, VALUE source)
{
    const size_t used = strlen(text->buf), room = sizeof(text->buf) - used - sizeof("/");
    const size_t length = (size_t)RSTRING_LEN(source) < room ? (size_t)RSTRING_LEN(source) : room;

    if (ENC_CODERANGE(source) != ENC_CODERANGE_7BIT || memchr(RSTRING_PTR(source), '\0', length)) {
        probe_text_add_string(text, source);
        return;
    }
    memcpy(text->buf + used, RSTRING_PTR(source), length);
    text->buf[used + length] = '\0';
}

static void
probe_text_source(struct probe_text *text, VALUE source)
{
    probe_text_literal(text, "");
    if (RB_TYPE_P(source, T_STRING)) probe_text_add_source(text, source);
}

static void
probe_text_add_id(struct probe_text *text, ID id)
{
    const VALUE name = id ? rb_id2str(id) : Qfalse;

    if (RTEST(name)) probe_text_add_string(text, name);
}

static void
probe_text_method(struct probe_text *text, VALUE klass, ID mid)
{
    probe_text_literal(text, klass == Qundef ? "(all methods)" : "");
    if (klass == Qundef) return;
    probe_text_add_class(text, klass, false);
    probe_text_add(text, probe_singleton_class_p(klass) ? "." : "#");
    probe_text_add_id(text, mid);
}

/* These three are counted before their work, which may raise.  False for the others. */
PROBE_APART bool
probe_churn_announce(struct rb_vm_probe_timer *timer)
{
    struct probe_text subject;

    if (timer->kind == VM_PROBE_CHURN_METHOD) {
        probe_text_method(&subject, timer->subject, timer->name);
    }
    else if (timer->kind == VM_PROBE_CHURN_CONSTANT) {
        probe_text_literal(&subject, timer->name ? "" : "(all constants)");
        probe_text_add_id(&subject, timer->name);
    }
    else if (timer->kind == VM_PROBE_CHURN_EVAL) {
        probe_text_source(&subject, timer->subject);
    }
    else {
        return false;
    }
    probe_churn_count(timer, subject.ptr, 0);
    return true;
}

void
rb_vm_probe_churn_begin(struct rb_vm_probe_timer *timer, enum rb_vm_probe_churn kind, VALUE subject,
                        ID name)
{
    if (RUBY_API_VERSION_CODE < 30200 && kind == VM_PROBE_CHURN_CONSTANT) {
        name = probe_changed_constant;
        probe_changed_constant = 0;
    }
    timer->start = 0;
    /* `undef` also clears the caches of the compiler's helper, which has no such method. */
    if (LIKELY(!probe_churn_watched_p(kind)) || subject == rb_mRubyVMFrozenCore) return;

    const int saved_errno = errno;
    const uint64_t entered = probe_churn_now();

    *timer = (struct rb_vm_probe_timer){.kind = kind, .subject = subject, .name = name};
    timer->start =
        PROBE_CHURN_METERED_P() && probe_churn_announce(timer) ? probe_churn_now() : entered;
    timer->charged = probe_churn_charged += timer->start - entered;
    errno = saved_errno;
}

void
rb_vm_probe_constant_named(ID name)
{
    probe_changed_constant = name;
}

/* An M:N thread may have come here from another native thread, whose sum is unrelated. */
static uint64_t
probe_churn_cost(const struct rb_vm_probe_timer *timer)
{
    const uint64_t elapsed = probe_churn_now() - timer->start;
    const uint64_t inside = probe_churn_charged - timer->charged;

    return inside < elapsed ? elapsed - inside : 0;
}

static void
probe_churn_charge(const struct rb_vm_probe_timer *timer, uint64_t cost)
{
#ifdef VM_PROBE_METER
    meter_churn_charge(PROBE_METER_OWNER(GET_EC()), timer->tally, timer->era, cost);
#endif
    probe_churn_charged = timer->charged + (probe_churn_now() - timer->start);
}

static void
probe_churn_regex(struct rb_vm_probe_timer *timer, VALUE regexp, long cost)
{
    struct probe_place place;

    if (PROBE_CHURN_METERED_P()) {
        probe_text_literal(&place.klass, RTEST(timer->subject) ? "again: /" : "/");
        probe_text_add_source(&place.klass, RREGEXP_SRC(regexp));
        probe_text_add(&place.klass, "/");
        probe_churn_count(timer, place.klass.ptr, 0);
    }
    if (RUBY_DTRACE_REGEX_COMPILE_ENABLED()) {
        probe_text_source(&place.klass, RREGEXP_SRC(regexp));
        probe_place_locate(&place, GET_EC(), 0);
        RUBY_DTRACE_REGEX_COMPILE(place.klass.ptr, place.path.ptr, place.line, cost);
    }
}

void
rb_vm_probe_churn_end(struct rb_vm_probe_timer *timer, VALUE result)
{
    const int saved_errno = errno;
    const long cost = (long)probe_churn_cost(timer);
    struct probe_place place;

    if (timer->kind == VM_PROBE_CHURN_REGEX) {
        probe_churn_regex(timer, result, cost);
    }
    else if (timer->kind == VM_PROBE_CHURN_EXCEPTION && !NIL_P(result)) {
        probe_text_class(&place.klass, rb_obj_class(result), false);
        probe_churn_count(timer, place.klass.ptr, 0);
    }
    else if (timer->kind == VM_PROBE_CHURN_EVAL && RUBY_DTRACE_EVAL_STRING_ENABLED()) {
        probe_text_source(&place.klass, timer->subject);
        probe_place_locate(&place, GET_EC(), 0);
        RUBY_DTRACE_EVAL_STRING(place.klass.ptr, place.path.ptr, place.line, cost);
    }
    else if (timer->kind == VM_PROBE_CHURN_CONSTANT && RUBY_DTRACE_CONSTANT_CACHE_CLEAR_ENABLED()) {
        probe_place_locate(&place, GET_EC(), timer->name);
        RUBY_DTRACE_CONSTANT_CACHE_CLEAR(place.method.ptr, place.path.ptr, place.line);
    }
    probe_churn_charge(timer, cost);
    errno = saved_errno;
}

void
rb_vm_probe_jit_lose(size_t blocks)
{
    if (!probe_jit_timer.start) {
        rb_vm_probe_churn_begin(&probe_jit_timer, VM_PROBE_CHURN_JIT, Qnil, 0);
        probe_jit_blocks = 0;
    }
    probe_jit_blocks += (long)blocks;
}

PROBE_APART void
probe_jit_report(const char *reason, ID name)
{
    const int saved_errno = errno;
    const uint64_t cost = probe_churn_cost(&probe_jit_timer);
    struct probe_place place;

    probe_text_literal(&place.klass, reason);
    if (RUBY_DTRACE_JIT_INVALIDATE_ENABLED()) {
        /* Not every tracer can read an argument that is a static variable. */
        const volatile long blocks = probe_jit_blocks;

        probe_place_locate(&place, GET_EC(), name);
        RUBY_DTRACE_JIT_INVALIDATE(place.klass.ptr, place.method.ptr, place.path.ptr, place.line,
                                   (long)blocks);
    }
    if (name) probe_text_add(&place.klass, ": ");
    probe_text_add_id(&place.klass, name);
    probe_churn_count(&probe_jit_timer, place.klass.ptr, probe_jit_blocks);
    probe_churn_charge(&probe_jit_timer, cost);
    errno = saved_errno;
}

void
rb_vm_probe_jit_invalidated(const char *reason, ID name)
{
    if (!probe_jit_timer.start) return;
    if (probe_jit_blocks) probe_jit_report(reason, name);
    probe_jit_timer.start = 0;
}

#endif /* VM_PROBE_HAS_JOBS */
