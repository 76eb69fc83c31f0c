/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_site.c - an identity and a little history for each call site.
 *
 * Included from vm_probes.c.  Neither a cache nor the address of the call data can name a site:
 * caches are shared, replaced and moved, and memory is reused.  So an iseq gets a run of serial
 * numbers when one of its sites is first watched.
 *
 * A site also remembers the last class that it saw, because a cache that was invalidated no longer
 * says what it held.  That memory must not keep the class alive, nor mistake a new class in the
 * same slot for it.  It is a weak reference where the GC has those, else a serial number.
 */

#define PROBE_WEAK_CLASSES (RUBY_API_VERSION_CODE >= 30300)

#if PROBE_WEAK_CLASSES
typedef VALUE probe_class_t;
#else
typedef rb_serial_t probe_class_t;
#endif

struct probe_last_call {
    probe_class_t klass; /* 0 until a call is seen */
#if RUBY_API_VERSION_MAJOR < 3
    rb_serial_t serial; /* the class's RCLASS_SERIAL() then, which an invalidation changes */
#endif
};

struct rb_vm_probe_sites {
    uint64_t first_id;
    size_t size;
    struct probe_last_call last[FLEX_ARY_LEN];
};

struct probe_site {
    const rb_iseq_t *iseq;
    uint64_t id;
    struct probe_last_call *last;
};

#if RUBY_API_VERSION_MAJOR >= 3
#define PROBE_KW_CALLS(body) 0
#else
/* Ruby 2 keeps the call data that has keywords in a second array, after the first. */
#define PROBE_KW_CALLS(body) ((body)->ci_kw_size)
#endif

bool
rb_vm_probe_sites_p(const struct rb_iseq_constant_body *body)
{
    return body->ci_size + PROBE_KW_CALLS(body) > 0;
}

/* YJIT leaves the pc of a new frame unset until it expects somebody to look.  Gives the old one. */
static inline const VALUE *
probe_mend_pc(rb_control_frame_t *cfp)
{
    const VALUE *const pc = cfp->pc;

    if (pc && cfp->iseq && VM_FRAME_RUBYFRAME_P(cfp) &&
        VM_FRAME_TYPE(cfp) != VM_FRAME_MAGIC_DUMMY) {
        const struct rb_iseq_constant_body *body = cfp->iseq->body;

        if ((uintptr_t)pc - (uintptr_t)body->iseq_encoded > body->iseq_size * sizeof(VALUE)) {
            cfp->pc = body->iseq_encoded;
        }
    }
    return pc;
}

/* Stands in for the sites of an iseq that the meter knows by its address alone. */
static struct rb_vm_probe_sites probe_no_sites;

/*
 * Rises when an iseq that the meter may know is freed.  A program that calls eval frees others at
 * every collection, and naming every frame again each time would be most of the meter's cost.
 */
static size_t probe_code_epoch;

/* Called for every iseq, whether it has any or not. */
void
rb_vm_probe_sites_free(struct rb_vm_probe_sites *sites)
{
    if (sites) probe_code_epoch++;
    if (sites != &probe_no_sites) free(sites);
}

static struct rb_vm_probe_sites *
probe_sites_of(const struct rb_iseq_constant_body *body)
{
    struct rb_vm_probe_sites *const sites = body->probe_sites;

    return sites == &probe_no_sites ? NULL : sites;
}

/* Uses calloc(), since ruby_xcalloc() could start a GC or raise.  NULL if that fails. */
static struct rb_vm_probe_sites *
probe_sites_create(struct rb_iseq_constant_body *body)
{
    static uint64_t next_id = 1;
    const size_t size = body->ci_size + PROBE_KW_CALLS(body);
    struct rb_vm_probe_sites *sites;

    PROBE_LOCK_ENTER();
    sites = probe_sites_of(body);
    if (!sites && (sites = calloc(1, sizeof(*sites) + size * sizeof(*sites->last))) != NULL) {
        sites->first_id = next_id;
        sites->size = size;
        next_id += size;
        (void)ATOMIC_PTR_EXCHANGE(body->probe_sites, sites);
    }
    PROBE_LOCK_LEAVE();
    return sites;
}

/* The index of cd among the sites of body, or -1. */
static long
probe_site_index(const struct rb_iseq_constant_body *body, const struct rb_call_data *cd)
{
    const uintptr_t offset = (uintptr_t)cd - (uintptr_t)body->call_data;
    const size_t plain_size = body->ci_size * sizeof(*cd);

    if (offset < plain_size) return (long)(offset / sizeof(*cd));
#if RUBY_API_VERSION_MAJOR < 3
    const size_t kw_index = (offset - plain_size) / sizeof(struct rb_kwarg_call_data);
    if (kw_index < body->ci_kw_size) return (long)(body->ci_size + kw_index);
#endif
    return -1;
}

/* False if cd is no site of the running code: Ruby 2 makes up call data for rb_equal(). */
static bool
probe_site_find(struct probe_site *site, const rb_control_frame_t *cfp,
                const struct rb_call_data *cd)
{
    if (!VM_FRAME_RUBYFRAME_P(cfp)) return false;

    struct rb_iseq_constant_body *body = cfp->iseq->body;
    long index = probe_site_index(body, cd);
#if RUBY_API_VERSION_CODE >= 30400
    /* f(...) and super(...) work on a copy.  The original is the first of two operands. */
    if (index < 0) index = probe_site_index(body, (const struct rb_call_data *)cfp->pc[-2]);
#endif
    if (index < 0) return false;

    struct rb_vm_probe_sites *sites = probe_sites_of(body);
    if (!sites) sites = probe_sites_create(body);

    site->iseq = cfp->iseq;
    site->id = sites ? sites->first_id + index : 0;
    site->last = sites ? &sites->last[index] : NULL;
    return true;
}

#if PROBE_WEAK_CLASSES
static probe_class_t
probe_class_identity(VALUE klass)
{
    return klass;
}

/* The GC leaves Qundef in place of a class that has died. */
void
rb_vm_probe_sites_mark_and_move(struct rb_vm_probe_sites *sites, bool reference_updating)
{
    for (size_t i = 0; i < sites->size; i++) {
        if (reference_updating) {
            sites->last[i].klass = rb_gc_location(sites->last[i].klass);
        }
        else {
            rb_gc_mark_weak(&sites->last[i].klass);
        }
    }
}
#else
/* RCLASS_SERIAL() will not do: a singleton class inherits it, and Ruby 2 changes it. */
static probe_class_t
probe_class_identity(VALUE klass)
{
    static rb_serial_t last_serial;
    rb_classext_t *ext = RCLASS_EXT(klass);

    if (!ext->probe_serial) {
        PROBE_LOCK_ENTER();
        if (!ext->probe_serial) ext->probe_serial = ++last_serial;
        PROBE_LOCK_LEAVE();
    }
    return ext->probe_serial;
}
#endif

enum probe_history {
    PROBE_FIRST_CALL,
    PROBE_SAME_CLASS,
    PROBE_OTHER_CLASS,
};

/* Records a lookup in klass, and tells how it relates to the site's previous one. */
static enum probe_history
probe_site_visit(const struct probe_site *site, VALUE klass)
{
    if (!site->last) return PROBE_FIRST_CALL;

    const probe_class_t current = probe_class_identity(klass), last = site->last->klass;
    if (current == last) return PROBE_SAME_CLASS;

    site->last->klass = current;
#if PROBE_WEAK_CLASSES
    RB_OBJ_WRITTEN(site->iseq, Qundef, klass);
#endif
    return last ? PROBE_OTHER_CLASS : PROBE_FIRST_CALL;
}
