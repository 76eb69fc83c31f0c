/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_holders.c - what keeps objects alive.
 *
 * Included from vm_probes.c.  The search sets out four times: from the variables that last, from
 * those of running methods, from the methods of modules, and from the roots that have no name. Each
 * variable on the way is a holder, until those that say little are folded into the ones that lead
 * to them.
 */
#if VM_PROBE_HAS_JOBS && defined(VM_PROBE_METER)

/* A holder's kind, with its owner and name.  A name is an ID unless this says otherwise. */
enum {
    PROBE_CONSTANT,        /* a module */
    PROBE_VARIABLE,        /* an object or module */
    PROBE_CLOSED,          /* an environment */
    PROBE_LOCAL,           /* a frame; no name for its self */
    PROBE_GLOBAL,          /* none */
    PROBE_KEY,             /* the text before the key; a Symbol */
    PROBE_CODE,            /* a module; none */
    PROBE_TITLE,           /* the text; none */
    PROBE_KIND_MASK = 0xf, /* the rest are flags */
    PROBE_DIRECT = 0x10,   /* its owner is the very value of its parent */
    PROBE_FLEETING = 0x20, /* its root has no name */
    PROBE_STANDS = 0x40,
};

#define PROBE_DEEPEST_HOLDER 12
#define PROBE_STEPS_SHOWN 3

struct probe_scan {
    struct meter_search *search;
    struct meter_vector *modules;
    uint32_t parent;
    unsigned kind;
    uintptr_t owner;
};

static void
probe_hold(const struct probe_scan *scan, uintptr_t name, VALUE value)
{
    struct meter_search *const search = scan->search;
    if (SPECIAL_CONST_P(value) || !meter_see(search, (const void *)value)) return;

    /* A linked list is one holder. */
    const struct meter_holder *parent = scan->parent ? METER_HOLDER(search, scan->parent) : NULL;
    meter_queue(search, (const void *)value,
                parent && (parent->name == name || parent->depth == PROBE_DEEPEST_HOLDER)
                    ? scan->parent
                    : meter_holder(search, scan->parent, scan->kind, scan->owner, name));
}

static bool
probe_module_p(VALUE obj)
{
    return RB_TYPE_P(obj, T_CLASS) || RB_TYPE_P(obj, T_MODULE);
}

static void
probe_list_module(const struct probe_scan *scan, VALUE mod)
{
    if (!meter_see(scan->search, (const void *)mod)) return;

    VALUE *const slot = meter_extend(scan->modules, sizeof(*slot));
    if (slot) *slot = mod;
    scan->search->failed |= !slot;
}

static enum rb_id_table_iterator_result
probe_hold_constant(ID id, VALUE entry, void *data)
{
    const struct probe_scan *const scan = data;
    const VALUE value = ((const rb_const_entry_t *)entry)->value;

    if (scan->modules && probe_module_p(value)) {
        probe_list_module(scan, value);
    }
    else {
        probe_hold(scan, id, value);
    }
    return ID_TABLE_CONTINUE;
}

/* Hidden variables are left to the collector's own edges. */
static int
probe_hold_variable(ID id, VALUE value, st_data_t data)
{
    if (rb_is_instance_id(id) || rb_is_class_id(id)) probe_hold((void *)data, id, value);
    return ST_CONTINUE;
}

static enum rb_id_table_iterator_result
probe_hold_fiber_local(ID id, VALUE value, void *scan)
{
    probe_hold(scan, ID2SYM(id), value);
    return ID_TABLE_CONTINUE;
}

static int
probe_hold_key(st_data_t key, st_data_t value, st_data_t scan)
{
    if (SYMBOL_P(key)) probe_hold((void *)scan, key, value);
    return ST_CONTINUE;
}

static void
probe_hold_keys(struct meter_search *search, const char *title, VALUE hash)
{
    const struct probe_scan scan = {search, NULL, 0, PROBE_KEY, (uintptr_t)title};

    if (RB_TYPE_P(hash, T_HASH)) rb_hash_stlike_foreach(hash, probe_hold_key, (st_data_t)&scan);
}

static void
probe_hold_locals(const struct probe_scan *scan, const rb_iseq_t *iseq, const VALUE *ep)
{
    const unsigned int count = iseq->body->local_table_size;
    const VALUE *const values = ep - (VM_ENV_DATA_SIZE - 1) - count;

    for (unsigned int i = 0; i < count; i++) {
        const ID id = iseq->body->local_table[i];

        if (rb_is_local_id(id) && rb_id2str(id)) probe_hold(scan, id, values[i]);
    }
}

static void
probe_hold_global(const char *category, VALUE value, void *search)
{
    const struct probe_scan scan = {search, NULL, 0, PROBE_GLOBAL, 0};

    if (!strcmp(category, "global_tbl")) probe_hold(&scan, rb_vm_probe_global, value);
}

static void
probe_hold_root(const char *category, VALUE value, void *data)
{
    const struct probe_scan *const scan = data;

    meter_visit(scan->search, (const void *)value, scan->parent);
}

static void
probe_hold_child(VALUE child, void *data)
{
    struct meter_search *const search = data;

    meter_visit(search, (const void *)child, search->current.holder);
}

/* Whether the current object is the very value of its holder, or an environment of that value. */
static bool
probe_direct_p(const struct meter_search *search)
{
    const struct meter_visit *visit = &search->current;
    const unsigned kind = METER_HOLDER(search, visit->holder)->kind;

    for (int hops = 0; visit->parent && METER_VISIT(search, visit->parent)->holder == visit->holder;
         hops++) {
        if (hops == PROBE_DEEPEST_HOLDER || !imemo_type_p((VALUE)visit->address, imemo_env)) {
            return false;
        }
        visit = METER_VISIT(search, visit->parent);
    }
    return !(kind & PROBE_FLEETING) && (kind & PROBE_KIND_MASK) != PROBE_CODE;
}

/* Queues the values of the current object's variables. */
static void
probe_hold_variables(struct meter_search *search, VALUE obj, unsigned inherited)
{
    struct probe_scan scan = {search, NULL, search->current.holder, inherited, obj};

    if (imemo_type_p(obj, imemo_env)) {
        const rb_env_t *const env = (const rb_env_t *)obj;

        if (!env->iseq || !env->ep || env->ep - env->env < env->iseq->body->local_table_size)
            return;
        scan.kind |= PROBE_CLOSED | (probe_direct_p(search) ? PROBE_DIRECT : 0);
        /* Every block of the script shares these, so it is chance which leads here. */
        if (env->iseq->body->type == ISEQ_TYPE_MAIN) {
            scan = (struct probe_scan){search, NULL, 0, PROBE_CLOSED, obj};
        }
        probe_hold_locals(&scan, env->iseq, env->ep);
    }
    else if (!RB_TYPE_P(obj, T_IMEMO) && !RB_TYPE_P(obj, T_ICLASS) && RBASIC_CLASS(obj) &&
             (RB_TYPE_P(obj, T_OBJECT) || probe_module_p(obj) || FL_TEST_RAW(obj, FL_EXIVAR))) {
        scan.kind |= PROBE_VARIABLE | (probe_direct_p(search) ? PROBE_DIRECT : 0);
        rb_ivar_foreach(obj, probe_hold_variable, (st_data_t)&scan);
    }
}

/* A young object that only the stack reaches is most likely about to be dropped. */
static void
probe_follow_holders(struct probe_census *census)
{
    struct meter_search *const search = &census->search;

    while (meter_search_next(search)) {
        const VALUE obj = (VALUE)search->current.address;
        const unsigned fleeting =
            METER_HOLDER(search, search->current.holder)->kind & PROBE_FLEETING;
        struct meter_entry *const sample = meter_find(&census->memory->samples, (const void *)obj);

        if (sample && (!fleeting || sample->fate == METER_LIVE)) {
            sample->age = PROBE_LIVE_AGE;
            meter_revise(sample, METER_LIVE, sample->bytes);
            meter_retain(search, sample->weight, sample->weight * sample->bytes);
        }
        meter_retain(search, 0, probe_growth(census->memory, obj));
        probe_hold_variables(search, obj, fleeting);
        rb_objspace_reachable_objects_from(obj, probe_hold_child, search);
    }
}

static void
probe_each_thread(struct meter_search *search, void (*func)(struct meter_search *, rb_thread_t *))
{
    rb_ractor_t *ractor = NULL;
    rb_thread_t *th = NULL;

#if RUBY_API_VERSION_CODE < 30200
#define PROBE_EACH list_for_each
#else
#define PROBE_EACH ccan_list_for_each
#endif
    PROBE_EACH(&GET_VM()->ractor.set, ractor, vmlr_node)
    {
        PROBE_EACH(&ractor->threads.set, th, lt_node)
        {
            if (th->self && th->ec) func(search, th);
        }
    }
}

#define PROBE_FIBER_OF(th) ((th)->ec->fiber_ptr ? rb_fiberptr_self((th)->ec->fiber_ptr) : Qfalse)

/* A thread leads to all that its stack has, so it is kept out of the search until its turn. */
static void
probe_hold_thread_locals(struct meter_search *search, rb_thread_t *th)
{
    struct probe_scan scan = {search, NULL, 0, PROBE_KEY, (uintptr_t) "Thread.current["};

    meter_see(search, (const void *)th->self);
    if (PROBE_FIBER_OF(th)) meter_see(search, (const void *)PROBE_FIBER_OF(th));
    if (th->ec->local_storage) {
        rb_id_table_foreach(th->ec->local_storage, probe_hold_fiber_local, &scan);
    }
    probe_hold_keys(search, "Thread.current.thread_variable_get(", rb_attr_get(th->self, idLocals));
#if RUBY_API_VERSION_CODE >= 30200
    probe_hold_keys(search, "Fiber[", th->ec->storage);
#endif
}

static void
probe_hold_frames(struct meter_search *search, rb_thread_t *th)
{
    const rb_execution_context_t *const ec = th->ec;
    if (!ec->vm_stack || !ec->cfp) return;

    for (const rb_control_frame_t *cfp = RUBY_VM_END_CONTROL_FRAME(ec); cfp-- > ec->cfp;) {
        const struct probe_scan scan = {search, NULL, 0, PROBE_LOCAL, (uintptr_t)cfp};

        if (VM_FRAME_RUBYFRAME_P(cfp) && cfp->iseq && VM_FRAME_TYPE(cfp) != VM_FRAME_MAGIC_DUMMY) {
            probe_hold_locals(&scan, cfp->iseq, cfp->ep);
            probe_hold(&scan, 0, cfp->self);
        }
    }
}

#define PROBE_TITLED(search, flags, title) \
    meter_holder(search, 0, PROBE_TITLE | (flags), (uintptr_t)(title), 0)

static void
probe_hold_thread(struct meter_search *search, rb_thread_t *th)
{
    const uint32_t holder = PROBE_TITLED(search, PROBE_FLEETING, "(a thread or its stack)");

    meter_queue(search, (const void *)th->self, holder);
    if (PROBE_FIBER_OF(th)) meter_queue(search, (const void *)PROBE_FIBER_OF(th), holder);
}

/*
 * A variable stands if a short chain of variables leads to it, or if it has a quarter of all the
 * bytes.  So the elements of a list go to the list, unless one of them is where the growth is.
 */
static void
probe_fold_holders(struct meter_search *search)
{
    const uint32_t count = (uint32_t)(search->holders.used / sizeof(struct meter_holder));
    uint64_t total = 0;

    for (uint32_t at = 1; at <= count; at++) {
        struct meter_holder *const holder = METER_HOLDER(search, at);

        total += holder->bytes;
        if (!holder->parent || (holder->kind & PROBE_DIRECT && holder->depth < PROBE_STEPS_SHOWN &&
                                METER_HOLDER(search, holder->parent)->kind & PROBE_STANDS)) {
            holder->kind |= PROBE_STANDS;
        }
    }
    for (uint32_t at = count; at; at--) {
        struct meter_holder *const holder = METER_HOLDER(search, at);

        if (holder->kind & PROBE_STANDS || holder->bytes > total / 4 + VM_PROBE_LARGE) continue;
        METER_HOLDER(search, holder->parent)->objects += holder->objects;
        METER_HOLDER(search, holder->parent)->bytes += holder->bytes;
        holder->objects = holder->bytes = 0;
    }
}

#include "vm_probes_paths.c" /* NOLINT(bugprone-suspicious-include) */

static void
probe_find_holders(struct probe_census *census)
{
    struct meter_search *const search = &census->search;
    struct meter_vector modules = {0};
    struct probe_scan scan = {search, &modules, 0, PROBE_CONSTANT, 0};

    probe_list_module(&scan, rb_cObject);
    for (size_t at = 0; at < modules.used; at += sizeof(VALUE)) {
        scan.owner = meter_word(modules.start + at);
        if (RCLASS_CONST_TBL(scan.owner)) {
            rb_id_table_foreach(RCLASS_CONST_TBL(scan.owner), probe_hold_constant, &scan);
        }
    }
    scan.kind = PROBE_VARIABLE;
    for (size_t at = 0; at < modules.used; at += sizeof(VALUE)) {
        scan.owner = meter_word(modules.start + at);
        rb_ivar_foreach(scan.owner, probe_hold_variable, (st_data_t)&scan);
    }
    rb_objspace_reachable_objects_from_root(probe_hold_global, search);
    probe_each_thread(search, probe_hold_thread_locals);
    meter_visit(search, (const void *)rb_vm_top_self(), PROBE_TITLED(search, 0, "main"));
    probe_follow_holders(census);

    probe_each_thread(search, probe_hold_frames);
    probe_follow_holders(census);

    for (size_t at = 0; at < modules.used; at += sizeof(VALUE)) {
        const VALUE mod = meter_word(modules.start + at);

        meter_queue(search, (const void *)mod, meter_holder(search, 0, PROBE_CODE, mod, 0));
    }
    probe_follow_holders(census);
    probe_each_thread(search, probe_hold_thread);
    scan.parent = PROBE_TITLED(search, PROBE_FLEETING, "(the interpreter or an extension)");
    rb_objspace_reachable_objects_from_root(probe_hold_root, &scan);
    probe_follow_holders(census);

    probe_fold_holders(search);
    meter_name_holders(census->lane, &census->memory->findings, search, probe_spell_holder, NULL);
    meter_discard(&modules);
}

#endif
