/*
 * meter_format.h - what an interpreter's meter and a tracer exchange.
 *
 * Both sides include this file.  Any change to it takes a new METER_VERSION.
 * Numbers are in the machine's own byte order.
 */
#ifndef METER_FORMAT_H
#define METER_FORMAT_H

#include <stdint.h>

#define METER_VERSION 1

/* The note in the interpreter's file.  Its type is METER_VERSION. */
#define METER_NOTE_SECTION ".note.probesmith.meter"
#define METER_NOTE_OWNER   "probesmith"

/* Addresses as linked.  A bell is a byte that the interpreter's guards test. */
struct meter_note {
    uint64_t mailbox;
    uint64_t bell;
    uint64_t call_bell; /* rung as well for METER_CALLS */
};

enum meter_ticket_flag {
    METER_CALLS = 1,
    METER_CACHE = 2,
    METER_TIMED = 4,
    METER_TSC = 8,     /* times are RDTSC's, and not CLOCK_MONOTONIC's */
    METER_SANDBOX = 16 /* join even under a seccomp filter */
};

#define METER_LEAST_NODES 16
#define METER_MOST_NODES  0x1000000

/* A tracer's request.  In the environment it is METER_VERSION and then these
 * fields, in hexadecimal, with a dot between each two. */
#define METER_VARIABLE "PROBESMITH_METER"

struct meter_ticket {
    uint32_t flags;
    uint32_t nodes;
    uint32_t pid, uid; /* the tracer's, as the interpreter sees them */
    uint64_t address;  /* of its socket */
    uint64_t secret;   /* never 0, and written last */
};

struct meter_mailbox {
    struct meter_ticket ticket;
    uint64_t answered; /* the secret of the last ticket that was read */
    uint64_t error;    /* why that one was turned down, as an errno; or 0 */
};

/* The abstract socket's name is this, then the address in 16 hex digits. */
#define METER_SOCKET_PREFIX "probesmith-meter-"

enum meter_occasion {
    METER_STARTED = 1, /* before the interpreter ran anything */
    METER_RUNG,
    METER_FORKED,
    METER_EXEC /* no memory: a program is about to start without the ticket */
};

/* One to a connection, with the memory's descriptor. */
struct meter_message {
    uint64_t secret;
    uint32_t version;
    uint32_t occasion;
};

/* The lease is a robust futex of the tracer's, so the kernel ends it if the
 * tracer dies.  These are FUTEX_WAITERS and FUTEX_OWNER_DIED. */
#define METER_LEASE_PENDING 0x80000000U
#define METER_LEASE_OVER    0x40000000U

enum meter_loss {
    METER_LOST_ROOM,        /* events that found none, and have no node */
    METER_LOST_RETURNS,     /* calls that ended unseen */
    METER_LOST_INTERRUPTED, /* events in a signal handler that cut into one */
    METER_LOST_CHILDREN,    /* forks that could not join */
    METER_LOSSES
};

/* The shared memory is a header, then clocks, nodes and names. */
#define METER_HEADER_SIZE 65536

struct meter_header {
    uint32_t lease; /* the one word that the tracer writes */
    uint32_t unused[15];
    uint64_t clocks, nodes, name_bytes; /* taken; these can pass the limits */
    uint64_t base;                      /* the memory's address */
    uint64_t lost[METER_LOSSES];
};

/* The time of one thread or fiber that no node has been given yet. */
struct meter_clock {
    uint64_t node; /* its address; outside the nodes if nothing is running */
    uint64_t since;
    uint64_t unused[6]; /* keeps threads off each other's cache lines */
};

/* No node has these numbers, and no name these offsets. */
enum meter_constant {
    METER_ROOT = 0,          /* as a parent */
    METER_OTHER_CALLERS = 1, /* as a parent, when the paths have run out */
    METER_OTHER = 1,         /* as a name, when everything has */
    METER_FIRST_NODE = 2,
    METER_FIRST_NAME = 8
};

enum meter_count {
    METER_ENTRIES = 0,
    METER_RETURNS = 1,
    METER_TICKS = 2, /* in the function itself */
    METER_HITS = 0,
    METER_MISSES = 1,
    METER_CLEARS = 0
};

/* A function under one chain of callers; or a class at a call site, with the
 * reason for its misses; or a line that invalidates a method. */
struct meter_node {
    uint32_t name;   /* written last; 0 until then */
    uint32_t parent; /* an earlier node */
    uint64_t counts[3];
};

enum meter_name_flag {
    METER_RUBY = 1,
    METER_NATIVE = 2,
    METER_SINGLETON = 4,
    METER_CLEAR = 8,
    METER_REASON_SHIFT = 8
};

/* In the order of the reasons' numbers. */
#define METER_REASONS                                                          \
  "monomorphic", "polymorphic", "cold", "class_changed", "singleton",          \
      "invalidated", "no_method"

/* A string of this length has been cut. */
#define METER_TEXT_MAX 1024

/* Three strings follow, each with its NUL: name, package or class, and file. */
struct meter_name {
    uint32_t flags;
    int32_t line;
};

/* Lanes take nodes by the cache line, and each has one for METER_OTHER. */
#define METER_LANES      1024
#define METER_NODE_BATCH 2

#define METER_SCALE(nodes) ((uint64_t)((nodes) < 16384 ? 16384 : (nodes)))

#define METER_CLOCK_SLOTS(nodes) (METER_SCALE(nodes) / 4)
#define METER_NODE_SLOTS(nodes)                                                \
  ((uint64_t)(nodes) + METER_FIRST_NODE                                        \
   + (uint64_t)METER_LANES * METER_NODE_BATCH)
#define METER_NAME_BYTES(nodes) (METER_SCALE(nodes) * 128)

#define METER_CLOCKS_AT METER_HEADER_SIZE
#define METER_NODES_AT(nodes)                                                  \
  (METER_CLOCKS_AT + METER_CLOCK_SLOTS(nodes) * sizeof(struct meter_clock))
#define METER_NAMES_AT(nodes)                                                  \
  (METER_NODES_AT(nodes) + METER_NODE_SLOTS(nodes) * sizeof(struct meter_node))
#define METER_SIZE(nodes) (METER_NAMES_AT(nodes) + METER_NAME_BYTES(nodes))

#endif
