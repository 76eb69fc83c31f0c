/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_meter_cache.c - the meter's counts of inline cache events and of invalidations.
 *
 * Included from vm_probes.c.
 *
 * A hit is counted through a shortcut, from the addresses of its site and its class.  Either can
 * come to mean something else, but not without a miss, and that makes the shortcut anew.  This
 * holds only while one Ractor fills the caches, and not for Ruby 2's, which classes can share.
 */

/* The call info tells a site from a later one at its address that is to have no shortcut. */
#define PROBE_METER_SHORTCUT(site, cd, klass) \
    meter_mix(meter_mix(meter_mix(0, (uintptr_t)(site)), (uintptr_t)(cd)->ci), klass)

METER_INLINE bool
probe_meter_caches_p(void)
{
    return VM_PROBE_METERED_P() && meter_wants(METER_CACHE);
}

/* Whether the tracer wants YJIT to keep running, and YJIT has hooks for that. */
METER_INLINE bool
probe_meter_keeps_jit_p(void)
{
#if RUBY_API_VERSION_CODE >= 30300 && USE_YJIT
    return meter.ticket.flags & METER_KEEP_JIT && rb_yjit_enabled_p;
#else
    return false;
#endif
}

/* Whether the meter alone is watching, and has done all that this lookup needs. */
METER_INLINE bool
probe_meter_shortcut(const struct rb_call_data *cd, const void *site, const VALUE *recv)
{
    const union rb_vm_probe_guards alone = {.count.hooks = PROBE_METER_ALONE};

    if (rb_vm_probe_guards.any.cache != alone.any.cache) return false;
    if (!meter_wants(METER_CACHE)) return meter.job == METER_CALLS;
    if (UNLIKELY(probe_meter_keeps_jit_p())) return false;
#if RUBY_API_VERSION_MAJOR >= 3
    const VALUE klass = CLASS_OF(*recv);
    const struct rb_callcache *cc = cd->cc;

    if (cc->klass != klass || METHOD_ENTRY_INVALIDATED(vm_cc_cme(cc))) return false;

    struct meter_lane *lane = meter_try_begin(ruby_single_main_ractor, METER_CACHE);
    if (UNLIKELY(!lane)) return false;

    struct meter_node *node = meter_recall(lane, PROBE_METER_SHORTCUT(site, cd, klass));
    if (LIKELY(node != NULL)) node->counts[METER_HITS]++;
    meter_end(lane);
    return node != NULL;
#else
    return false;
#endif
}

#if RUBY_API_VERSION_MAJOR >= 3
/* A shortcut would not notice that a class has been given a name. */
static bool
probe_name_final_p(VALUE klass)
{
    bool metaclass;
    const VALUE mod = probe_named_module(klass, &metaclass);
#if RUBY_API_VERSION_CODE >= 30300
    return RCLASS_EXT(mod)->permanent_classpath;
#else
    const VALUE name = rb_class_path_cached(mod);
    return RTEST(name) && RSTRING_PTR(name)[0] != '#';
#endif
}
#endif

METER_APART struct meter_node *
probe_meter_site_node(struct meter_lane *lane, const rb_execution_context_t *ec,
                      const struct probe_lookup *lookup, VALUE klass, uint32_t flags)
{
    struct probe_place place;

    if (!probe_meter_keeps_jit_p()) probe_meter_note_jit();
    probe_text_class(&place.klass, klass, true);
    probe_place_locate(&place, ec, lookup->mid);
    return meter_tally(lane, meter_name(lane, flags, place.line, place.method.ptr, place.klass.ptr,
                                        place.path.ptr));
}

METER_INLINE struct meter_node *
probe_meter_count_lookup(struct meter_lane *lane, const rb_execution_context_t *ec,
                         const struct probe_lookup *lookup, VALUE klass)
{
    const bool hit = probe_hit_p(lookup);
    const uint32_t flags = METER_RUBY | (hit ? 0 : lookup->reason << METER_REASON_SHIFT);
    const uint64_t key =
        probe_meter_mix_class(meter_mix(lookup->site.id << 12, flags) ^ lookup->mid, klass);
    struct meter_node *node = lookup->site.id ? meter_recall(lane, key) : NULL;

    if (!node) {
        node = probe_meter_site_node(lane, ec, lookup, klass, flags);
        meter_remember(lane, key, node);
    }
    node->counts[hit ? METER_HITS : METER_MISSES]++;
    return node;
}

static bool probe_starting_p(const rb_execution_context_t *ec);

/* SITE is what probe_meter_shortcut() will be given for this lookup, or NULL. */
static void
probe_meter_lookup(const rb_execution_context_t *ec, const struct probe_lookup *lookup,
                   const struct rb_call_data *cd, const void *site, VALUE recv)
{
    struct meter_lane *lane = probe_meter_begin(ec, METER_CACHE);
    if (!lane) return;

    /* Even with --yjit, Ruby loads RubyGems before it turns YJIT on. */
    if (meter.ticket.flags & METER_KEEP_JIT &&
        (probe_meter_keeps_jit_p() || probe_starting_p(ec))) {
        meter_end(lane);
        return;
    }

    const VALUE klass = CLASS_OF(recv);
    struct meter_node *node = probe_meter_count_lookup(lane, ec, lookup, klass);
#if RUBY_API_VERSION_MAJOR >= 3
    if (site) {
        meter_remember(lane, PROBE_METER_SHORTCUT(site, cd, klass),
                       probe_name_final_p(klass) ? node : NULL);
    }
#else
    (void)node;
#endif
    meter_end(lane);
}

static void
probe_meter_clear(const rb_execution_context_t *ec, const struct probe_place *place)
{
    struct meter_lane *lane = probe_meter_begin(ec, METER_CACHE);
    if (!lane) return;

    struct meter_node *node =
        meter_tally(lane, meter_name(lane, METER_RUBY | METER_CLEAR, place->line, place->method.ptr,
                                     place->klass.ptr, place->path.ptr));
    if (node == lane->tables.other) {
        meter_lose(METER_LOST_ROOM);
    }
    else {
        node->counts[METER_CLEARS]++;
    }
    meter_end(lane);
}
