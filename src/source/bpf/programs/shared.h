/* What the BPF programs and their readers both see: tables, and the records in the ring. */
#pragma once

#include "target/elf/site.h"
#include "model/metric.h"

#define PS_TEXT_LIMIT 1023
#define PS_RING_SIZE (2U << 20)
#define PS_FLOW_RING_SIZE (4U << 20)

enum ps_drop {
	PS_DROP_EVENT, /* the ring was full */
	PS_DROP_TABLE,
	PS_DROP_PATH,
	PS_DROP_RETURN,
	PS_DROP_UNREADABLE,
	PS_DROPS,
};

/* Each program has one of these, which its reader maps. */
struct ps_control {
	uint64_t enabled;
	uint64_t seed;
	uint64_t drops[PS_DROPS];
	struct ps_site_spec sites[PS_MAX_SITES];
};

static inline __attribute__((always_inline)) uint64_t ps_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 32) * 0x94d049bb133111eb;
	return hash ^ hash >> 29;
}

enum ps_record_type {
	PS_RECORD_TEXT,
	PS_RECORD_FLOW,
	PS_RECORD_OUTER, /* a flow record whose level is the number of its thread's start */
};

/*
 * Tables hold a string as its id, which is a seeded 64-bit hash. The string itself goes through the
 * ring when it is first seen. Id 0 is the empty string, and 1 is one that could not be read.
 */
#define PS_TEXT_EMPTY 0
#define PS_TEXT_UNREADABLE 1

struct ps_text_record {
	uint32_t type;
	uint32_t cut;
	uint64_t id;
	uint64_t words[(PS_TEXT_LIMIT + 1) / 8 + 2];
};

enum ps_name_flag {
	PS_NAME_RUBY = 1 << 0,
	PS_NAME_NATIVE = 1 << 1,
	PS_NAME_SINGLETON = 1 << 2,
};

struct ps_name {
	uint64_t name, package, file;
	uint32_t line, flags;
};

/* Ruby's line differs between entry and return, so it does not tell functions apart. */
static inline __attribute__((always_inline)) uint64_t ps_function_id(uint64_t seed,
								     const struct ps_name *name)
{
	uint64_t line = name->flags & PS_NAME_RUBY ? 0 : name->line;
	uint64_t id = ps_mix(seed, line << 32 | name->flags);

	return ps_mix(ps_mix(ps_mix(id, name->name), name->package), name->file);
}

static inline __attribute__((always_inline)) uint64_t ps_node_id(uint64_t parent, uint64_t function)
{
	return ps_mix(ps_mix(0, parent), function);
}

/* A node's id is a hash of its parent's id and its function's. These two ids have no node. */
#define PS_NODE_ROOT 0
#define PS_NODE_OTHER 1

struct ps_node {
	uint64_t counts[PS_KERNEL_METRICS];
	uint64_t processes; /* PS_PROCESS_BIT() of each that has been here */
	uint64_t parent, function;
	uint64_t serial; /* greater than its parent's */
	struct ps_name name;
};

#define PS_CHUNK_FRAMES 32

struct ps_frame {
	uint64_t node, function, start_ns;
	uint32_t depth, line;
};

struct ps_stack_key {
	uint64_t owner; /* a fiber, or a thread */
	uint32_t process;
	uint32_t chunk;
};

/* The calls in progress. Chunk 0 is the stack itself; later chunks use only `below`. */
struct ps_stack {
	uint64_t last_ns;
	uint32_t level, chunks;
	uint32_t thread; /* 0 while the fiber is suspended */
	uint32_t unused;
	struct ps_frame top;
	struct ps_frame below[PS_CHUNK_FRAMES];
};

/* With a process's id, stands for those of its threads whose ids the reader cannot be told. */
#define PS_SOME_THREAD (1U << 31)

/* The start of each entry in the table of threads. */
struct ps_outside {
	uint64_t since_ns; /* since when it has been in no call, or 0 */
	uint64_t owner;	   /* of the stack on which it was last so */
	uint32_t caller;   /* its key in the table of callers, or 0 before its first call */
	uint32_t lasts;	   /* the kernel's thread ends when the program's does */
};

#define PS_MAX_STARTS 8192
#define PS_MAX_OUTER_FRAMES 32768

/* A call that was running when tracing began. They are numbered from 1. */
struct ps_outer_frame {
	uint64_t node, function;
	uint64_t address, code_address, code; /* as in struct ps_activation */
	uint32_t caller, depth;
};

/* Where a thread was when tracing began. */
struct ps_start {
	uint64_t fiber, top_address;
	uint32_t frame; /* the innermost that still runs, or 0 */
	uint32_t number;
};

#define PS_UNKNOWN_DURATION (~0ULL)

struct ps_flow_record {
	uint32_t type, level;
	uint32_t process, thread;
	uint32_t returning, unwinding;
	uint64_t fiber, time_ns, duration_ns;
	struct ps_name name;
};

/* The cookie of a page-fault event is the sum of some of these. */
enum ps_fault_cookie {
	PS_FAULT_MAJOR = 1 << 0,
	PS_FAULT_FOLLOWED = 1 << 1, /* bound to the target's threads, and not to a CPU */
};

/* One class and reason at one site, or one invalidation. A hit has no reason. The site comes first.
 */
struct ps_lookup {
	uint64_t file, method;
	int64_t line;
	uint64_t class_name, reason, role;
};
