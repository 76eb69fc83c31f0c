/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_memory.h - the hooks of vm_probes_memory.c.
 *
 * Included from vm_probes.h.
 */
#if VM_PROBE_HAS_JOBS

/* A buffer of this many bytes is too rare to be left to sampling. */
#define VM_PROBE_LARGE 16384

COLDFUNC VALUE rb_vm_probe_new_object(VALUE obj);
COLDFUNC void rb_vm_probe_growing(void);
COLDFUNC void rb_vm_probe_grown(const void *buffer);

/* Gives obj, which has just been allocated and is not yet initialized. */
static inline VALUE
vm_probe_new_object(VALUE obj)
{
    return UNLIKELY(rb_vm_probe_events.allocations) ? rb_vm_probe_new_object(obj) : obj;
}

#define VM_PROBE_IF_LARGE(size, action) \
    (UNLIKELY(rb_vm_probe_events.at.memory) && (size) >= VM_PROBE_LARGE ? (action) : (void)0)

/* The stack is read before a realloc(), which may free something that the reading needs. */
#define VM_PROBE_REALLOCATING(size) VM_PROBE_IF_LARGE(size, rb_vm_probe_growing())
#define VM_PROBE_REALLOCATED(mem, size) VM_PROBE_IF_LARGE(size, rb_vm_probe_grown(mem))
#define VM_PROBE_ALLOCATED(mem, size) \
    VM_PROBE_IF_LARGE(size, (rb_vm_probe_growing(), rb_vm_probe_grown(mem)))

/* Marking has ended, and nothing has been swept yet. */
void rb_vm_probe_marked(bool major, int (*marked_p)(VALUE));

/* The collector is updating references to the objects that it has moved. */
void rb_vm_probe_moved(void);

/* The program has run to its end, and its objects are still there. */
void rb_vm_probe_teardown(void);

/* The global variable that is being marked. */
VM_PROBE_HIDDEN extern ID rb_vm_probe_global;

/* In gc.c: the nanoseconds of GC.total_time. */
uint64_t rb_gc_total_time(void);

#endif
