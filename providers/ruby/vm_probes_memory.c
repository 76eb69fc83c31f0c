/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_memory.c - the hooks in the allocator and the collector, and the probe object-sample.
 *
 * Included from vm_probes.c.  A hook passes its event to the probe here, and to the meter in
 * vm_probes_sample.c.  Each has samples of its own, which are touched only under the VM lock.
 */
#if VM_PROBE_HAS_JOBS

/* Waiting at a barrier would let another Ractor's GC see an object that is not yet whole. */
#define PROBE_MEMORY_LOCK() RB_VM_LOCK_ENTER_NO_BARRIER()
#define PROBE_MEMORY_UNLOCK() RB_VM_LOCK_LEAVE_NO_BARRIER()

/* An object that has outlived so many collections is taken to be kept. */
#define PROBE_LIVE_AGE 2

/* Ractors that share a sampler can lose a step of its count, and no more. */
#define PROBE_SAMPLERS 64
#define PROBE_SAMPLER_INDEX() \
    (rb_multi_ractor_p() ? rb_ractor_id(GET_RACTOR()) % PROBE_SAMPLERS : 0)

ID rb_vm_probe_global;
size_t rb_gc_obj_slot_size(VALUE obj);

/* This reads only the flags and the class, so obj may be new. */
static void
probe_text_class_of(struct probe_text *text, VALUE obj)
{
    const enum ruby_value_type type = BUILTIN_TYPE(obj);

    if (type == T_IMEMO) {
        probe_text_literal(text, "(internal ");
        probe_text_add(text, rb_imemo_name(imemo_type(obj)));
        probe_text_add(text, ")");
    }
    else if (type == T_CLASS || type == T_MODULE) {
        probe_text_literal(text, type == T_CLASS ? "Class" : "Module");
    }
    else if (type != T_ICLASS && RBASIC_CLASS(obj)) {
        probe_text_class(text, RBASIC_CLASS(obj), false);
    }
    else {
        /* Ruby hides many of these while it fills them. */
        probe_text_literal(text, type == T_STRING  ? "String"
                                 : type == T_ARRAY ? "Array"
                                 : type == T_HASH  ? "Hash"
                                                   : "(internal)");
    }
}

/* No extension is asked, and nothing is read that a collection could find half made. */
static size_t
probe_object_bytes(VALUE obj)
{
    switch (BUILTIN_TYPE(obj)) {
    case T_OBJECT:
    case T_STRING:
    case T_ARRAY:
    case T_HASH:
    case T_STRUCT:
    case T_BIGNUM:
    case T_REGEXP:
    case T_MATCH:
        return rb_obj_memsize_of(obj);
    default:
        return rb_gc_obj_slot_size(obj) +
               (imemo_type_p(obj, imemo_env) ? ((rb_env_t *)obj)->env_size * sizeof(VALUE) : 0);
    }
}

#ifdef VM_PROBE_METER
#include "vm_probes_sample.c" /* NOLINT(bugprone-suspicious-include) */
#else
#define probe_meter_new_object(obj) ((void)0)
#define probe_meter_growing() ((void)0)
#define probe_meter_grown(buffer) ((void)0)
#define probe_meter_marked(major, marked_p) ((void)0)
#define probe_meter_moved() ((void)0)
#define probe_meter_teardown() ((void)0)
#endif

#ifdef _SDT_HAS_SEMAPHORES
#define PROBE_OBJECTS_P() (rb_vm_probe_events.at.object_sample != 0)
#else
#define PROBE_OBJECTS_P() RUBY_DTRACE_OBJECT_SAMPLE_ENABLED()
#endif

#define PROBE_OBJECT_RUN 100
#define PROBE_MOST_OBJECTS 65536

enum probe_object_event {
    PROBE_MADE,
    PROBE_SURVIVED,
    PROBE_DIED_YOUNG,
    PROBE_DIED
};

/* It has its own copy of the names, which can die before it does. */
struct probe_object {
    struct probe_object *next;
    VALUE obj;
    long weight;
    int line, age;
    char names[FLEX_ARY_LEN]; /* the class, and then the file */
};

static struct {
    struct probe_object *first;
    size_t count;
    uint64_t random;
    struct {
        unsigned int skip, rest;
    } runs[PROBE_SAMPLERS];
} probe_objects;

static unsigned int
probe_object_random(unsigned int limit)
{
    probe_objects.random = probe_objects.random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned int)(probe_objects.random >> 33) % limit;
}

PROBE_APART void
probe_object_fire(const struct probe_object *sample, enum probe_object_event event)
{
    RUBY_DTRACE_OBJECT_SAMPLE(&sample->names[0], &sample->names[strlen(sample->names) + 1],
                              sample->line, (int)event, sample->weight,
                              (long)(event == PROBE_MADE ? rb_gc_obj_slot_size(sample->obj)
                                                         : probe_object_bytes(sample->obj)));
}

static void
probe_object_drop(struct probe_object **link)
{
    struct probe_object *const sample = *link;

    *link = sample->next;
    probe_objects.count--;
    free(sample);
}

/* Half stay, and stand for the others too.  The events keep a tracer's sum of the living right. */
static void
probe_objects_thin(void)
{
    for (struct probe_object **link = &probe_objects.first; *link;) {
        const bool stays = probe_object_random(2);

        if ((*link)->age >= PROBE_LIVE_AGE) {
            probe_object_fire(*link, stays ? PROBE_SURVIVED : PROBE_DIED);
        }
        if (stays) {
            (*link)->weight *= 2;
            link = &(*link)->next;
        }
        else {
            probe_object_drop(link);
        }
    }
}

static void
probe_object_follow(VALUE obj, const rb_execution_context_t *ec)
{
    struct probe_place place;
    const VALUE *const pc = probe_mend_pc(ec->cfp);

    probe_place_locate(&place, ec, 0);
    ec->cfp->pc = pc;
    probe_text_class_of(&place.klass, obj);

    const size_t class_size = strlen(place.klass.ptr) + 1, path_size = strlen(place.path.ptr) + 1;
    struct probe_object *const sample = malloc(sizeof(*sample) + class_size + path_size);
    if (!sample) return;

    sample->next = probe_objects.first;
    sample->obj = obj;
    sample->weight = PROBE_OBJECT_RUN;
    sample->line = place.line;
    sample->age = 0;
    memcpy(sample->names, place.klass.ptr, class_size);
    memcpy(sample->names + class_size, place.path.ptr, path_size);
    probe_objects.first = sample;
    probe_objects.count++;
    probe_object_fire(sample, PROBE_MADE);
}

/* Takes one object at random from each run. */
PROBE_APART void
probe_object_made(VALUE obj)
{
    const unsigned int index = PROBE_SAMPLER_INDEX(), skip = probe_objects.runs[index].skip;

    if (skip) {
        probe_objects.runs[index].skip = skip - 1;
        return;
    }
    if (!GET_VM()->running || !GET_EC()->cfp) return;

    const int saved_errno = errno;
    PROBE_MEMORY_LOCK();
    const unsigned int at = probe_object_random(PROBE_OBJECT_RUN);
    probe_objects.runs[index].skip = probe_objects.runs[index].rest + at;
    probe_objects.runs[index].rest = PROBE_OBJECT_RUN - 1 - at;
    probe_object_follow(obj, GET_EC());
    PROBE_MEMORY_UNLOCK();
    errno = saved_errno;
}

static void
probe_objects_marked(int (*marked_p)(VALUE))
{
    const bool enabled = PROBE_OBJECTS_P();

#ifndef _SDT_HAS_SEMAPHORES
    rb_vm_probe_events.at.polled = enabled;
#endif
    for (struct probe_object **link = &probe_objects.first; *link;) {
        struct probe_object *const sample = *link;
        const bool young = sample->age < PROBE_LIVE_AGE;

        if (enabled && marked_p(sample->obj)) {
            if (young && ++sample->age == PROBE_LIVE_AGE) probe_object_fire(sample, PROBE_SURVIVED);
            link = &sample->next;
            continue;
        }
        if (enabled) probe_object_fire(sample, young ? PROBE_DIED_YOUNG : PROBE_DIED);
        probe_object_drop(link);
    }
    while (probe_objects.count > PROBE_MOST_OBJECTS) {
        probe_objects_thin();
    }
}

PROBE_HOT VALUE
probe_new_object(VALUE obj)
{
    if (rb_vm_probe_events.at.memory) probe_meter_new_object(obj);
    if (UNLIKELY(PROBE_OBJECTS_P())) probe_object_made(obj);
    return obj;
}

VALUE
rb_vm_probe_new_object(VALUE obj)
{
    return probe_new_object(obj);
}

void
rb_vm_probe_growing(void)
{
    probe_meter_growing();
}

void
rb_vm_probe_grown(const void *buffer)
{
    probe_meter_grown(buffer);
}

void
rb_vm_probe_marked(bool major, int (*marked_p)(VALUE))
{
    const int saved_errno = errno;

    probe_meter_marked(major, marked_p);
    probe_objects_marked(marked_p);
    errno = saved_errno;
}

void
rb_vm_probe_moved(void)
{
    probe_meter_moved();
    for (struct probe_object *sample = probe_objects.first; sample; sample = sample->next) {
        sample->obj = rb_gc_location(sample->obj);
    }
}

void
rb_vm_probe_teardown(void)
{
    probe_meter_teardown();
}

#elif defined(VM_PROBE_METER)
static void
probe_memory_chores(rb_execution_context_t *ec, unsigned chores)
{
}
#endif
