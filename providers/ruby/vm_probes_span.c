/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_span.c - the timing of chosen methods, with the JIT left on.
 *
 * Included from vm_probes.c.  A span's call is run to its end from C, as YJIT runs any call that it
 * has not compiled.  So the method itself stays compiled, and no way out of it goes unseen.
 */
#if VM_PROBE_HAS_JOBS && defined(VM_PROBE_METER)

#include "vm_probes_span_match.c" /* NOLINT(bugprone-suspicious-include) */

#if RUBY_API_VERSION_CODE >= 30300
#define PROBE_CALLING_CI(calling) ((calling)->cd->ci)
#define PROBE_RUN_FRAME(ec) vm_exec(ec)
#define PROBE_OWN_CLOCK_P(th) ((th)->has_dedicated_nt)
#else
#define PROBE_CALLING_CI(calling) ((calling)->ci)
#define PROBE_RUN_FRAME(ec) vm_exec(ec, true)
#define PROBE_OWN_CLOCK_P(th) true
#endif

/* Calls within calls take C stack, but no more than one part in so many of it. */
#define PROBE_SPAN_STACK_SHARE 4

#define PROBE_KEYS_SEARCHED 1000

static void
probe_span_chores(rb_execution_context_t *ec, unsigned chores)
{
    if (chores & METER_GREETING) probe_span_renew();
}

/* Marks the cache through which a span's own call is made.  It is never called. */
static VALUE
probe_span_passed(rb_execution_context_t *ec, rb_control_frame_t *cfp,
                  struct rb_calling_info *calling)
{
    return vm_call_general(ec, cfp, calling);
}

bool
rb_vm_probe_span_p(const struct rb_callcache *cc)
{
    static unsigned asked;
    const rb_callable_method_entry_t *me = vm_cc_cme(cc);
    const uint64_t hash = meter_mix(me->def->method_serial << 32 ^ me->called_id, me->owner);
    uint64_t *const known = &probe_not_spans[hash % numberof(probe_not_spans)];
    struct meter_lane *lane;

    /* Now and then it goes on regardless, to notice that the tracer has left. */
    if ((*known == hash && ++asked % 4096) || vm_cc_call(cc) == probe_span_passed) return false;
    if (!meter_begin_spans(GET_RACTOR(), &lane)) return meter.job != METER_SPANS;

    const bool span = probe_span_find(lane, me) != &meter_no_span;
    meter_end(lane);
    if (!span && RTEST(me->owner) && probe_name_final_p(me->owner)) *known = hash;
    return span;
}

struct probe_span_key {
    const struct meter_spans *spans;
    VALUE value;
    int searched;
};

/* A lookup would need a String, and could call a key's #hash. */
static int
probe_span_key_i(st_data_t key, st_data_t value, st_data_t data)
{
    struct probe_span_key *search = (struct probe_span_key *)data;
    const VALUE text = SYMBOL_P(key) ? rb_sym2str(key) : key;

    if (RB_TYPE_P(text, T_STRING) && (size_t)RSTRING_LEN(text) == search->spans->key_length &&
        memcmp(RSTRING_PTR(text), search->spans->key, RSTRING_LEN(text)) == 0) {
        search->value = SYMBOL_P(value) ? rb_sym2str(value) : value;
        return ST_STOP;
    }
    return ++search->searched < PROBE_KEYS_SEARCHED ? ST_CONTINUE : ST_STOP;
}

static void
probe_span_read_key(struct probe_text *text, const struct meter_spans *spans, VALUE argument)
{
    struct probe_span_key search = {spans, Qnil, 0};

    if (spans->key_length && RB_TYPE_P(argument, T_HASH)) {
        rb_hash_stlike_foreach(argument, probe_span_key_i, (st_data_t)&search);
    }
    probe_text_string(text, RB_TYPE_P(search.value, T_STRING) ? search.value : Qnil);
    if (FIXNUM_P(search.value))
        snprintf(text->buf, sizeof(text->buf), "%ld", FIX2LONG(search.value));
}

enum probe_opening {
    PROBE_UNTIMED,
    PROBE_TIMED,
    PROBE_TOO_DEEP
};

/* PLACE is on the C stack. */
PROBE_APART enum probe_opening
probe_span_open(rb_execution_context_t *ec, const rb_callable_method_entry_t *me, VALUE argument,
                const char *place)
{
    const rb_thread_t *th = rb_ec_thread_ptr(ec);
    const struct meter_spot spot = {th, ec, place, 0, PROBE_OWN_CLOCK_P(th)};
    const int saved_errno = errno;
    struct meter_lane *lane;
    struct meter_spans *spans = meter_begin_spans(PROBE_METER_OWNER(ec), &lane);
    enum probe_opening opening = PROBE_UNTIMED;
    struct probe_text key;

    if (!spans) {
        if (meter.job != METER_SPANS) probe_span_renew();
        errno = saved_errno;
        return PROBE_UNTIMED;
    }

    const struct meter_span *span = probe_span_find(lane, me);
    const struct meter_open *outer = meter_open_on(spans, ec);
    const size_t room = ec->machine.stack_maxsize / PROBE_SPAN_STACK_SHARE;

    if (span != &meter_no_span && outer && (size_t)labs((const char *)outer->base - place) > room) {
        probe_deep_spans[probe_deep_span_count++ % numberof(probe_deep_spans)] =
            me->def->method_serial;
        meter_map_clear(&lane->tables.shortcuts);
        meter_lose(METER_LOST_DEEP_SPANS);
        opening = PROBE_TOO_DEEP;
    }
    else if (span != &meter_no_span) {
        probe_span_read_key(&key, spans, argument);
        if (meter_open_call(lane, span, &spot, key.ptr, strnlen(key.ptr, METER_KEY_SIZE))) {
            opening = PROBE_TIMED;
        }
    }
    meter_end(lane);
    if (opening == PROBE_TOO_DEEP) rb_clear_method_cache(me->owner, me->called_id);
    errno = saved_errno;
    return opening;
}

static void
probe_span_close(const rb_execution_context_t *ec, const char *place)
{
    struct meter_lane *lane;

    if (meter.job == METER_SPANS && meter_begin_spans(PROBE_METER_OWNER(ec), &lane)) {
        meter_close_at(lane, place, 0);
        meter_end(lane);
    }
}

/* With ARGV the call comes from C, and otherwise its arguments are on the VM's stack. */
static VALUE
probe_span_dispatch(rb_execution_context_t *ec, struct rb_calling_info *calling, const VALUE *argv,
                    bool to_its_end)
{
    if (argv) return vm_call0_body(ec, calling, argv);

    const VALUE val = vm_call_method_each_type(ec, ec->cfp, calling);
    if (val != Qundef || !to_its_end) return val;
    VM_PROBE_METHOD_ENTRY(ec);
    VM_ENV_FLAGS_SET(ec->cfp->ep, VM_FRAME_FLAG_FINISH);
    return PROBE_RUN_FRAME(ec);
}

/* The call's own cache keeps its slow path, since the copy takes the fast one. */
static VALUE
probe_span_call(rb_execution_context_t *ec, struct rb_calling_info *calling, const VALUE *argv,
                VALUE argument)
{
    const struct rb_callcache *const cc = calling->cc;
    const rb_callable_method_entry_t *me = vm_cc_cme(cc);
    const struct rb_callcache copy = VM_CC_ON_STACK(cc->klass, probe_span_passed, {0}, me);
    const char *const place = (const char *)&copy;
    const bool tail = vm_ci_flag(PROBE_CALLING_CI(calling)) & VM_CALL_TAILCALL;
    enum ruby_tag_type state = TAG_NONE;
    volatile VALUE val = Qundef;

    calling->cc = &copy;
    if (tail || probe_span_open(ec, me, argument, place) != PROBE_TIMED) {
        val = probe_span_dispatch(ec, calling, argv, false);
    }
    else {
        EC_PUSH_TAG(ec);
        if ((state = EC_EXEC_TAG()) == TAG_NONE) val = probe_span_dispatch(ec, calling, argv, true);
        EC_POP_TAG();
        probe_span_close(ec, place);
    }
    calling->cc = cc;
    if (state != TAG_NONE) EC_JUMP_TAG(ec, state);
    return val;
}

static VALUE
probe_span_argument(const struct rb_calling_info *calling, const VALUE *argv)
{
    const unsigned flags = vm_ci_flag(PROBE_CALLING_CI(calling));

    if (calling->argc < 1 || flags & VM_CALL_KWARG) return Qnil;
    if (flags & VM_CALL_ARGS_SPLAT && calling->argc == 1 && RB_TYPE_P(*argv, T_ARRAY)) {
        return rb_ary_entry(*argv, 0);
    }
    return *argv;
}

VALUE
rb_vm_probe_span_send(rb_execution_context_t *ec, struct rb_calling_info *calling)
{
    return probe_span_call(ec, calling, NULL,
                           probe_span_argument(calling, ec->cfp->sp - calling->argc));
}

VALUE
rb_vm_probe_span_call0(rb_execution_context_t *ec, struct rb_calling_info *calling,
                       const VALUE *argv)
{
    static const VALUE none = Qnil;

    return probe_span_call(ec, calling, argv ? argv : &none, probe_span_argument(calling, argv));
}

/* The VM's lock is held from the one event to the other. */
void
rb_vm_probe_span_gc(rb_event_flag_t event)
{
    static uint64_t entered;
    struct meter_lane *lane;
    struct meter_spans *spans;

    if (event == RUBY_INTERNAL_EVENT_GC_ENTER) entered = meter_nanoseconds();
    if (event != RUBY_INTERNAL_EVENT_GC_EXIT || !entered) return;
    if (meter.job == METER_SPANS && (spans = meter_begin_spans(GET_RACTOR(), &lane)) != NULL) {
        meter_delay(spans, GET_THREAD(), true, entered, meter_nanoseconds() - entered);
        meter_end(lane);
    }
    entered = 0;
}

void
rb_vm_probe_span_switch(const rb_execution_context_t *from, const rb_execution_context_t *to,
                        bool resuming)
{
    struct meter_lane *lane;
    struct meter_spans *spans;

    if (meter.job == METER_SPANS &&
        (spans = meter_begin_spans(PROBE_METER_OWNER(from), &lane)) != NULL) {
        meter_switch_fibers(spans, resuming ? NULL : from, to);
        meter_end(lane);
    }
}

#elif defined(VM_PROBE_METER)

static void
probe_span_chores(rb_execution_context_t *ec, unsigned chores)
{
}

#endif
