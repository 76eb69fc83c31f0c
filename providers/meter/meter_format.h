/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_format.h - what an interpreter's meter and a tracer exchange.
 *
 * Both sides include this file.  Jobs, flags, notes, losses, counts and kinds
 * of block can be added, and so can fields at the end of a structure other than
 * the note, the ticket and the mailbox.  Any other change takes a new
 * METER_VERSION. Numbers are in the machine's own byte order.
 */
#ifndef METER_FORMAT_H
#define METER_FORMAT_H

#include <stdint.h>

#define METER_VERSION 2

/* The note in the interpreter's file.  Its type is METER_VERSION. */
#define METER_NOTE_SECTION ".note.probesmith.meter"
#define METER_NOTE_OWNER   "probesmith"

/* Addresses, less that of this structure; in protocol 1, as linked.  A bell is
 * a byte that the interpreter's guards test. */
struct meter_note {
    uint64_t mailbox;
    uint64_t bell;
    uint64_t call_bell; /* rung as well for METER_CALLS; protocol 1 ends here */
    uint64_t memory_bell, churn_bell; /* likewise, for their jobs */
    uint64_t jobs;                    /* no address: those that it can do */
};

enum meter_ticket_flag {
    METER_CALLS = 1,
    METER_CACHE = 2,
    METER_SPANS = 0x100,
    METER_MEMORY = 0x200,
    METER_CHURN = 0x400,
    METER_ANY_JOB = 0xff03, /* these, and those to come */
    METER_KEEP_JIT = 0x80,  /* among the note's jobs too */
    METER_NO_CPU_CLOCK = 0x10000,
    METER_OUTERMOST = 0x80000, /* a span within another is not timed */
    METER_HOLDERS = 0x20000,   /* a census finds what holds the living */
    METER_COLLECT = 0x40000,   /* and may force a collection */
    METER_TIMED = 4,
    METER_TSC = 8,           /* times are RDTSC's, and not CLOCK_MONOTONIC's */
    METER_READS_2 = 32,      /* the tracer knows this protocol */
    METER_SANDBOX_1 = 16,    /* protocol 1 may join under any seccomp filter */
    METER_SANDBOX_2 = 64,    /* and this one too */
    METER_FILTERS_SHIFT = 24 /* otherwise, it may have this many */
};

#define METER_LEAST_NODES 16
#define METER_MOST_NODES  0x1000000

/* A tracer's request.  In the environment it is 1 and then these fields, in
 * hexadecimal, with a dot between each two.  That is how protocol 1 reads it,
 * unless a plus sign comes first.  A colon and the wishes may follow. */
#define METER_VARIABLE "PROBESMITH_METER"

struct meter_ticket {
    uint32_t flags;
    uint32_t nodes;
    uint32_t pid, uid; /* the tracer's, as the interpreter sees them */
    uint64_t address;  /* of its socket */
    uint64_t secret;   /* never 0, and written last */
};

/* What a job needs to be told, as lines of text.  For METER_SPANS they are the
 * least nanoseconds of a call to keep, how many to keep, the key to read, and
 * then the patterns. */
#define METER_WISHES_SIZE 4096

/* Some errnos have a meaning of their own here: EPERM for a seccomp filter,
 * EACCES for another user, ENOLCK for the limit on locked memory, and EUSERS
 * for a pool with no free slice. */
struct meter_mailbox {
    struct meter_ticket ticket;
    uint64_t answered; /* the secret of the last ticket that was read */
    uint64_t error;    /* why that one was turned down, as an errno; or 0 */
    char wishes[METER_WISHES_SIZE]; /* not in protocol 1 */
};

/* The abstract socket's name is this, then the address in 16 hex digits. */
#define METER_SOCKET_PREFIX "probesmith-meter-"

/* A meter that may not use a socket opens this file, which the tracer watches.
 * Both numbers are the tracer's pid. */
#define METER_KNOCKER "/proc/%u/task/%u/oom_adj"

enum meter_occasion {
    METER_STARTED = 1, /* before the interpreter ran anything */
    METER_RUNG,
    METER_FORKED,
    METER_EXEC,   /* no memory: a program will start without the ticket */
    METER_REFUSED /* no memory: the meter will not count */
};

/* One to a connection, with the pool's descriptor.  Protocol 1's ends after
 * the occasion. */
struct meter_message {
    uint64_t secret;
    uint32_t version;
    uint32_t occasion;
    uint64_t error; /* for METER_REFUSED */
};

/* The lease is a robust futex of the tracer's, so the kernel ends it if the
 * tracer dies.  These are FUTEX_WAITERS and FUTEX_OWNER_DIED. */
#define METER_LEASE_PENDING 0x80000000U
#define METER_LEASE_OVER    0x40000000U

/* How long a meter counts for a tracer that has not taken the lease. */
#define METER_PATIENCE_SECONDS 10

/* A pool is a sparse file that serves a process and all its forks.  Each has a
 * slice of it, and the first slice is that of the process that made it. */
#define METER_SLICES 8192
#define METER_GRAIN  65536 /* no page is larger; slices are multiples of it */

/* At the start of the file. */
struct meter_pool {
    uint32_t lease;
    uint32_t unused[15]; /* every event reads the lease's cache line */
    uint64_t slice_size;
    uint64_t gave_up;           /* the lease was not taken in time */
    uint64_t forks;             /* rises once a child's header is whole */
    uint64_t execs;             /* as for METER_EXEC */
    uint64_t refusals, refusal; /* children that could not join; the errno */
    uint64_t taken[METER_SLICES / 64]; /* a child sets, the tracer clears */
    uint64_t asked;  /* the tracer raises it for a census, and then rings */
    uint64_t period; /* and this, to have the slowest calls start afresh */
};

enum meter_loss {
    METER_LOST_ROOM,        /* events that found none, and have no node */
    METER_LOST_RETURNS,     /* calls that ended unseen */
    METER_LOST_INTERRUPTED, /* events in a signal handler that cut into one */
    METER_LOST_CHILDREN,    /* only in protocol 1: forks that could not join */
    METER_LOST_MEMORY,      /* a limit has kept the tables from growing */
    METER_LOST_DEEP_SPANS,  /* spans that were given up, to spare the C stack */
    METER_LOST_CENSUS,      /* censuses that lacked the memory to finish */
    METER_LOST_SPANS,       /* functions that matched, past METER_MOST_SPANS */
    METER_LOSSES = 32
};

enum meter_remark { METER_JIT_STOOD_ASIDE = 1, METER_JIT_KEPT = 2 };

/* The time of one thread or fiber that no node has been given yet. */
struct meter_clock {
    uint64_t node; /* its address; no node's if nothing is running */
    uint64_t since;
};

#define METER_HEADER_AT   4096 /* in each slice */
#define METER_MAGIC       0x3252544dU
#define METER_THREAD_BITS 16384

struct meter_header {
    uint32_t magic; /* written last */
    uint32_t pid;   /* of a fork, in its own namespace; 0 after a bare clone */
    uint64_t size;  /* how much of the slice is taken; can pass its end */
    uint64_t notes; /* of enum meter_remark */
    uint64_t started; /* the tick, until the first call; otherwise 0 */
    uint64_t ended;   /* the tick, if the process has called exit() */
    uint64_t lost[METER_LOSSES];
    uint64_t threads[METER_THREAD_BITS / 64]; /* that made a call, by tid */
    uint64_t heard, answered; /* the pool's `asked`, at a census's two ends */
    uint64_t kept;            /* rises with each slow call */
};

/* After its first METER_GRAIN bytes, a slice is a row of blocks.  Each says
 * what it holds, and a tracer passes over the kinds that it does not know. */
#define METER_BLOCK_SIZE 4096

enum meter_kind {
    METER_NAMES = 1,
    METER_NODES,
    METER_CLOCKS,
    METER_TALLIES,
    METER_OPEN_CALLS,
    METER_SLOW_CALLS,
    METER_KINDS
};

enum meter_meaning {
    METER_MEANS_ENTRIES = 1,
    METER_MEANS_RETURNS,
    METER_MEANS_TICKS, /* in the function itself */
    METER_MEANS_HITS,
    METER_MEANS_MISSES,
    METER_MEANS_CLEARS,
    METER_MEANS_LINE, /* no count: the line reached, or a histogram's bucket */
    METER_MEANS_SPAN_CALLS,
    METER_MEANS_SPAN_NS, /* in a bucket their sum; in a span the longest */

    METER_MEANS_EVENTS, /* METER_CHURN's tallies have these three */
    METER_MEANS_COST_NS,
    METER_MEANS_BLOCKS,

    METER_MEANS_SAMPLES, /* and METER_MEMORY's have the rest */
    METER_MEANS_ALLOCATED,
    METER_MEANS_ALLOCATED_BYTES,
    METER_MEANS_ALLOCATED_VARIANCE,
    METER_MEANS_LIVE,
    METER_MEANS_LIVE_BYTES,
    METER_MEANS_LIVE_VARIANCE,
    METER_MEANS_YOUNG,
    METER_MEANS_RETAINED,
    METER_MEANS_RETAINED_BYTES,
    METER_MEANS_COLLECTIONS,
    METER_MEANS_GC_NS,
    METER_MEANINGS
};

struct meter_block {
    uint32_t kind;        /* written last */
    uint16_t first;       /* where its records start */
    uint16_t record_size; /* 0 if they vary */
    uint64_t address;     /* of the block, in the process */
    uint8_t meanings[16]; /* of a node's counts, in their order */
};

/* Names and parents are offsets in the slice, or one of these. */
enum meter_constant {
    METER_ROOT = 0,          /* as a parent */
    METER_OTHER_CALLERS = 1, /* as a parent, when the paths have run out */
    METER_OTHER = 1,         /* as a name, when everything has */
    METER_TOP_LEVEL = 2      /* as a name, for time outside any call */
};

/* A function under one chain of callers; or a class at a call site, with the
 * reason for its misses; or a line that invalidates a method. */
struct meter_node {
    uint32_t name;      /* written last; 0 until then */
    uint32_t parent;    /* an earlier node */
    uint64_t counts[3]; /* a tracer goes by the block's record_size */
};

/* Counts at a stack, which is the parent.  Its name's three strings are the
 * subject, the class and the kind, and any of them may be empty. */
struct meter_tally {
    uint32_t name; /* written last */
    uint32_t parent;
    uint64_t counts[METER_MEANINGS - METER_MEANS_SAMPLES];
};

/* A span's histogram has a bucket for each of the first so many nanoseconds,
 * and then as many for each doubling. */
#define METER_STEPS   64
#define METER_BUCKETS (44 * METER_STEPS)

/* An outermost node with this line is no span, but has a name like one. */
#define METER_NEAR_NAME 1

#define METER_MOST_SPANS 256
#define METER_MOST_KEPT  1000
#define METER_KEY_SIZE   200
#define METER_WAITS      8

struct meter_wait {
    uint64_t start_ns, length_ns;
};

/* A call of a span.  One that is open has no wall or CPU time yet. */
struct meter_call {
    uint64_t serial; /* odd while it is being written */
    uint32_t span;   /* its node; 0 if the record is free */
    uint32_t tid;
    uint64_t fiber;
    uint64_t period;
    uint64_t start_ns, wall_ns;
    uint64_t cpu_ns; /* with the collector's; UINT64_MAX if it is not known */
    uint64_t gc_ns, lock_ns;
    struct meter_wait
        waits[METER_WAITS]; /* the longest of those for the lock */
    char key[METER_KEY_SIZE];
};

enum meter_name_flag {
    METER_RUBY = 1,
    METER_NATIVE = 2,
    METER_SINGLETON = 4,
    METER_CLEAR = 8,
    METER_HAS_REASON = 16,
    METER_NO_FUNCTION = 32, /* such as "(garbage collection)" */
    METER_REASON_SHIFT = 8  /* of a number that is the interpreter's own */
};

/* A string of this length has been cut. */
#define METER_TEXT_MAX 1024

/* Strings follow, each with its NUL: name, package or class, file, and with
 * METER_HAS_REASON the reason for a site's misses. */
struct meter_name {
    uint32_t flags;
    int32_t line;
};

#define METER_SCALE(nodes) ((uint64_t)((nodes) < 16384 ? 16384 : (nodes)))

/* No slice is larger, and every offset in it fits in 32 bits. */
#define METER_MOST_SLICE(nodes)                                                \
  ((METER_SCALE(nodes) * 240 / METER_GRAIN + 256) * METER_GRAIN)

#endif
