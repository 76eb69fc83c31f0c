/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter.c - counts inside the interpreter, for a tracer outside it.
 *
 * Perl and Ruby include this file, after they have defined:
 *
 *   METER_JOBS        which they can do, as a number that the assembler reads
 *   METER_MAILBOX     a name for the mailbox
 *   METER_BELL        the four bells, each as a byte that can be assigned to
 *   METER_CALL_BELL
 *   METER_MEMORY_BELL
 *   METER_CHURN_BELL
 *   METER_BELLS_TEXT  their addresses, for the assembler
 *   METER_IS_LOUD()   whether a job needs the first two bells all the time
 *
 * and, if they have a use for them:
 *
 *   METER_AFTER_FORK    a function to call in a child that counts
 *   METER_REASON_NAMES  an array of the reasons for a miss, by their numbers
 *
 * Counts go to memory that is shared with the tracer.  Nothing is ever read
 * back from there as an address: what finds the counts is in a private arena.
 *
 * An event happens on a lane, which belongs to one Perl interpreter or one
 * Ractor and so needs neither locks nor atomic sums.  It goes:
 *
 *   lane = meter_begin(owner, job); if (lane) { ...; meter_end(lane); }
 *
 * Nothing here calls malloc() or the interpreter, or changes errno.
 *
 * A program can install a seccomp filter at any time, and nothing tells of it.
 * So once it has joined, the meter makes no system call but those that malloc()
 * makes too, and only meter_memory.c makes them.  All others are in
 * meter_join.c, meter_socket.c and meter_ticket.c.
 */

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "meter_format.h"

#define METER_INLINE __attribute__((always_inline, unused)) static __inline__
#define METER_APART  __attribute__((noinline, unused)) static

#define METER_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define METER_LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define METER_LOAD(place)         __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define METER_STORE(place, value)                                              \
  __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define METER_ADD(place, amount)                                               \
  __atomic_fetch_add(&(place), amount, __ATOMIC_RELAXED)
#define METER_SWAP(place, expected, value)                                     \
  __atomic_compare_exchange_n(&(place), &(expected), value, 0,                 \
                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

#define METER_LANES 1024

/* A tally's count of that meaning, in a job whose meanings start at FIRST. */
#define METER_COUNT(tally, first, meaning)                                     \
  ((tally)->counts[METER_MEANS_##meaning - METER_MEANS_##first])

/* Where a node has each count. */
enum meter_count {
    METER_ENTRIES = 0,
    METER_RETURNS = 1,
    METER_TICKS = 2,
    METER_HITS = 0,
    METER_MISSES = 1,
    METER_CLEARS = 2
};

struct meter_slot {
    uint64_t key;
    void *value;
};

/* From 64-bit hashes to pointers.  A key of 0 marks an empty slot. */
struct meter_map {
    struct meter_slot *slots;
    uint32_t mask, count;
};

/* A call in progress.  Its place and level are the interpreter's to choose. */
struct meter_frame {
    struct meter_frame *below;
    struct meter_frame *above; /* kept for the next call when this is the top */
    struct meter_node *node;
    int32_t level;
    int32_t adopted; /* it was running before it could be counted */
    const void *place;
};

/* A thread, fiber or coroutine. */
struct meter_stack {
    const void *id; /* NULL while it is spare */
    const void *thread;
    struct meter_frame *top; /* stale while it is its lane's current one */
    struct meter_frame root;
    struct meter_clock *clock;
    struct meter_stack *next_spare;
    uint64_t born; /* the tick at which it was last emptied */
};

/* What a lane hands on to the next owner, who adds to the same nodes. */
struct meter_tables {
    struct meter_map shortcuts; /* by the interpreter's keys; may be emptied */
    struct meter_map known;     /* names by their text, nodes by their path */
    struct meter_map stacks;
    struct meter_stack *spare_stacks;
    char
        *next[METER_KINDS - 1]; /* the next free record of each kind of block */
    struct meter_node *other;
    struct meter_tally *other_tally;
    void *own;                           /* for the job */
    struct meter_node *root, *top_level; /* a fiber's lowest node; a thread's */
    struct meter_tables *home; /* where these wait between two owners */
    struct meter_tables *next_spare;
};

#define METER_OWNER(owner, job)                                                \
  ((uintptr_t)(owner) + ((job) < METER_SPANS ? (job) : 3 + ((job) >> 9)))
#define METER_VACATED 1 /* an owner that lookups pass over */

/* Other threads look at the first cache line, which therefore seldom changes.
 */
struct meter_lane {
    uintptr_t owner;       /* with the job in its low bits */
    uintptr_t quick_owner; /* the same, if meter_quick_now() will do */
    const uint32_t *lease;
    int busy __attribute__((aligned(64))); /* in the middle of an event */
    struct meter_frame *top;
    const void *stack_id;
    struct meter_clock *clock; /* NULL unless calls are timed */
    struct meter_tables tables;
    struct meter_stack *stack;
    const void *hints[2]; /* for the interpreter's own use */
};

/* Memory that grows without moving: each extent is as large as all before. */
#define METER_EXTENTS 16

struct meter_heap {
    char *extents[METER_EXTENTS];
    uint64_t limit;
};

/* Mapped once and never unmapped, so that any thread may look at any time.
 * The kernel zeroes it in a child, however that was forked. */
struct meter_state {
    struct meter_lane lanes[METER_LANES];
    uintptr_t lock;    /* the thread that holds it */
    uintptr_t stuck;   /* a holder that is not worth waiting for */
    uint64_t shut_out; /* events that could not have the lock */
    int joined;        /* the mappings are this process's, not its parent's */
    int starved;       /* a limit has refused one, so no more are asked for */
    struct meter_heap arena, slice;
    uint64_t mapped, arena_used, table_bytes;
    uint64_t node_count, name_bytes, clock_count;
    uint64_t since; /* the tick from which a thread's time is owed */
    uint64_t notes;
    int greeted; /* the interpreter has had METER_GREETING */
    void *own;   /* for the job; NULL again after a fork, and for each tracer */
    struct meter_tables *spare_tables;
};

#define METER_MAPPINGS 512

struct meter_mapping {
    char *start;
    size_t size;
};

static struct meter_lane meter_no_lane;

/* The lane to try before any is looked up. */
static struct meter_lane *meter_likely_lane = &meter_no_lane;

static struct {
    struct meter_state *state;
    struct meter_ticket ticket; /* in force */
    char wishes[METER_WISHES_SIZE];
    unsigned job; /* 0 if none is */
    struct meter_pool *pool;
    struct meter_header *header;
    uint64_t slices, slice_size;
    uint64_t allowance; /* the most that it may map, by the limits at joining */
    uint64_t deadline;  /* for the tracer to take the lease, in nanoseconds */
    struct meter_mapping mappings[METER_MAPPINGS]; /* but for state and pool */
} meter;

/* The top of a lane that has no stack.  It is at no place and no level. */
static struct meter_frame meter_no_frame = { 0, 0, 0, -1, 0, &meter };

/* A tracer finds it by its offset in the file, so it cannot be in .bss. */
__attribute__((used, visibility("hidden"),
               section(".probes"))) struct meter_mailbox METER_MAILBOX = {
    { 0, 0, 0, 0, 0, 0 }, 0, 0, { 0 }
};

METER_INLINE void
meter_lose(enum meter_loss cause)
{
    METER_ADD(meter.header->lost[cause], 1);
}

#include "meter_memory.c"
#include "meter_map.c"
#include "meter_node.c"
#include "meter_site.c"
#include "meter_stack.c"
#include "meter_socket.c"
#include "meter_join.c"
#include "meter_session.c"
#include "meter_lane.c"
#include "meter_thread.c"
#include "meter_ticket.c"
#include "meter_wishes.c"
#include "meter_span.c"
#include "meter_sample.c"
#include "meter_holders.c"
