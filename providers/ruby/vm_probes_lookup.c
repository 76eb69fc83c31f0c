/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_lookup.c - what an inline cache makes of a call, and why.
 *
 * Included from vm_probes.c.  These functions repeat the test of vm_search_method_fastpath(), and
 * on a miss they fill the cache as it would.  The VM's own lookup comes after the event hooks have
 * run, so whatever a hook did to the method, the class or the cache, the right method is called.
 */

enum probe_reason {
    PROBE_MONOMORPHIC,
    PROBE_POLYMORPHIC,
    PROBE_COLD,
    PROBE_CLASS_CHANGED,
    PROBE_SINGLETON,
    PROBE_INVALIDATED,
    PROBE_NO_METHOD,
    PROBE_REFINED,
};

/* TracePoint, the probes and the meter all take the names from here. */
static const char *const probe_reason_names[] = {
    [PROBE_MONOMORPHIC] = "monomorphic",
    [PROBE_POLYMORPHIC] = "polymorphic",
    [PROBE_COLD] = "cold",
    [PROBE_CLASS_CHANGED] = "class_changed",
    [PROBE_SINGLETON] = "singleton",
    [PROBE_INVALIDATED] = "invalidated",
    [PROBE_NO_METHOD] = "no_method",
    [PROBE_REFINED] = "refined",
};

struct probe_lookup {
    struct probe_site site;
    ID mid;
    VALUE owner; /* of the method; nil if there is none */
    enum probe_reason reason;
};

static bool
probe_hit_p(const struct probe_lookup *lookup)
{
    return lookup->reason == PROBE_MONOMORPHIC || lookup->reason == PROBE_POLYMORPHIC;
}

static enum probe_reason
probe_other_class_reason(VALUE klass)
{
    const bool of_object = probe_singleton_class_p(klass) && NIL_P(probe_attached_module(klass));
    return of_object ? PROBE_SINGLETON : PROBE_CLASS_CHANGED;
}

#if RUBY_API_VERSION_MAJOR >= 3

/* What a site's cache held before the lookup, which may free it. */
struct probe_cache_state {
    VALUE klass; /* 0 if the cache was dead */
    bool empty, valid;
};

static struct probe_cache_state
probe_cache_state(const struct rb_callcache *cc, VALUE klass)
{
    const VALUE cached_class = cc->klass;

    return (struct probe_cache_state){
        .klass = cached_class,
        .empty = !vm_cc_markable(cc),
        .valid = cached_class == klass && !METHOD_ENTRY_INVALIDATED(vm_cc_cme(cc)),
    };
}

/*
 * Since 3.3, vm_call_refined() fills the site with a cache for the class that holds the method.  A
 * receiver that inherits the method can never hit that.
 */
static bool
probe_cached_for_owner_p(VALUE cached_class, const rb_callable_method_entry_t *cme)
{
    return RUBY_API_VERSION_CODE >= 30300 && cached_class == cme->defined_class &&
           cme->def->type == VM_METHOD_TYPE_REFINED;
}

static void
probe_judge(struct probe_lookup *lookup, struct probe_cache_state before, VALUE klass,
            const rb_callable_method_entry_t *cme)
{
    const enum probe_history history = probe_site_visit(&lookup->site, klass);

    lookup->owner = cme ? cme->owner : Qnil;
    if (before.valid) {
        lookup->reason = PROBE_MONOMORPHIC;
    }
    else if (!cme) {
        lookup->reason = PROBE_NO_METHOD;
    }
    else if (before.klass == klass) {
        lookup->reason = PROBE_INVALIDATED;
    }
    else if (probe_cached_for_owner_p(before.klass, cme)) {
        lookup->reason = PROBE_REFINED;
    }
    else if (before.klass || history == PROBE_OTHER_CLASS) {
        lookup->reason = probe_other_class_reason(klass);
    }
    else {
        /* The GC empties dead caches, so an empty one is not always cold. */
        const bool cold = before.empty && history == PROBE_FIRST_CALL;
        lookup->reason = cold ? PROBE_COLD : PROBE_INVALIDATED;
    }
}

static void
probe_lookup_method(struct probe_lookup *lookup, struct rb_call_data *cd, VALUE recv)
{
    const VALUE klass = CLASS_OF(recv);
    const struct rb_callcache *cc = cd->cc;
    const struct probe_cache_state before = probe_cache_state(cc, klass);

    if (!before.valid) cc = vm_search_method_slowpath0((VALUE)lookup->site.iseq, cd, klass);
    lookup->mid = vm_ci_mid(cd->ci);
    probe_judge(lookup, before, klass, vm_cc_cme(cc));
}

/* False if the call consults no cache. */
static bool
probe_lookup_super(struct probe_lookup *lookup, const rb_control_frame_t *cfp,
                   struct rb_call_data *cd, VALUE recv)
{
    const rb_callable_method_entry_t *me = rb_vm_frame_method_entry(cfp);
    const VALUE klass = me ? vm_search_normal_superclass(me->defined_class) : 0;
    if (!klass) return false;

    const struct rb_callcache *old_cc = cd->cc;
    struct probe_cache_state before = probe_cache_state(old_cc, klass);
    const struct rb_callcache *cc = vm_search_super_method(cfp, cd, recv);

    /* One block can be the body of several methods, whose supers then share a site. */
    if (cc != old_cc) before.valid = false;
    lookup->mid = me->def->original_id;
    probe_judge(lookup, before, klass, vm_cc_cme(cc));
    return true;
}

#define PROBE_CALL_ARGC(cd) vm_ci_argc((cd)->ci)
#define PROBE_CALL_MID(cd) vm_ci_mid((cd)->ci)

#else /* Ruby 2 */

/* Where in the cache klass is, or -1. */
static int
probe_class_slot(const struct rb_call_cache *cc, VALUE klass)
{
    for (int i = 0; i < numberof(cc->class_serial) && cc->class_serial[i]; i++) {
        if (cc->class_serial[i] == RCLASS_SERIAL(klass)) return i;
    }
    return -1;
}

/* Records a lookup, and tells whether the previous one was in klass, since invalidated. */
static bool
probe_site_outdated_p(const struct probe_site *site, VALUE klass)
{
    const bool same_class = probe_site_visit(site, klass) == PROBE_SAME_CLASS;
    const bool outdated = same_class && site->last->serial != RCLASS_SERIAL(klass);

    if (site->last) site->last->serial = RCLASS_SERIAL(klass);
    return outdated;
}

static void
probe_lookup_method(struct probe_lookup *lookup, struct rb_call_data *cd, VALUE recv)
{
    const VALUE klass = CLASS_OF(recv);
    const struct rb_call_cache *cc = &cd->cc;
    const int slot = probe_class_slot(cc, klass);
    const bool outdated = probe_site_outdated_p(&lookup->site, klass);

    if (slot >= 0 && cc->method_state == GET_GLOBAL_METHOD_STATE()) {
        lookup->reason = slot == 0 ? PROBE_MONOMORPHIC : PROBE_POLYMORPHIC;
    }
    else {
        const bool empty = !cc->class_serial[0];

        rb_vm_search_method_slowpath(cd, klass);
        if (!cc->me) {
            lookup->reason = PROBE_NO_METHOD;
        }
        else if (empty) {
            lookup->reason = PROBE_COLD;
        }
        else if (slot >= 0 || outdated) {
            lookup->reason = PROBE_INVALIDATED;
        }
        else {
            lookup->reason = probe_other_class_reason(klass);
        }
    }
    lookup->mid = cd->ci.mid;
    lookup->owner = cc->me ? cc->me->owner : Qnil;
}

/* Ruby 2 does not cache super. */
static bool
probe_lookup_super(struct probe_lookup *lookup, const rb_control_frame_t *cfp,
                   struct rb_call_data *cd, VALUE recv)
{
    return false;
}

#define PROBE_CALL_ARGC(cd) ((cd)->ci.orig_argc)
#define PROBE_CALL_MID(cd) ((cd)->ci.mid)

#endif

/* Does the lookup of the send that is about to run.  False if it has no cache. */
ALWAYS_INLINE(static inline bool probe_lookup_send(struct probe_lookup *lookup,
                                                   const rb_execution_context_t *ec,
                                                   struct rb_call_data *cd, VALUE recv,
                                                   bool super));

static inline bool
probe_lookup_send(struct probe_lookup *lookup, const rb_execution_context_t *ec,
                  struct rb_call_data *cd, VALUE recv, bool super)
{
    if (!probe_site_find(&lookup->site, ec->cfp, cd)) return false;
    if (super) return probe_lookup_super(lookup, ec->cfp, cd, recv);

    probe_lookup_method(lookup, cd, recv);
    return true;
}
