/* The memory that a process has sent, in which it and each of its forks have a slice. */
#pragma once

#include "source/meter/image.h"
#include "source/meter/owner.h"

struct ps_slice {
	struct ps_pool *pool;
	struct ps_owner owner;
	uint64_t serial;
	uint64_t cut_off; /* the latest tick at which it may have been alive */
	uint64_t next_look_ns;
	uint64_t kept; /* slow calls, at the last look */
	bool unwanted;
	bool is_over;	/* its owner was sought in vain */
	bool is_sought; /* for its owner's pid */
};

struct ps_pool {
	struct ps_extent first;
	struct ps_lease *lease;
	struct meter_pool head; /* as it was last seen; `taken` has the slices below */
	uint64_t looked;	/* when that was, in seconds since the boot */
	ino_t inode;
	struct ps_slice **slices;
	size_t slice_count;
};

/* Takes MEMORY's lease, and adds the first slice. NULL, and the meter stops, if it is unfit or not
 * WANTED. The extent needs only the version and what the ticket has. */
struct ps_pool *ps_pool_open(struct ps_extent extent, int memory, bool wanted);
void ps_pool_close(struct ps_pool *pool);

/* Ends the counting. */
void ps_pool_stop(struct ps_pool *pool);

/* Whether no process has any of it mapped. */
bool ps_pool_is_over(const struct ps_pool *pool);

/* Renews `head`, and adds the slices of new forks. With THOROUGH, no fork need have said so. */
void ps_pool_look(struct ps_pool *pool, bool thorough);

/* From now on, any call is slower than those that its meters have kept. */
void ps_pool_begin_period(struct ps_pool *pool);

/* Asks for a census. The second adds the slices that have not heard of it, and not finished it. */
void ps_pool_ask(struct ps_pool *pool);
void ps_pool_count_silent(const struct ps_pool *pool, uint64_t *deaf, uint64_t *busy);

/* Of a process that has gone: whether it counted memory, and did not say what it had at the end. */
bool ps_slice_lacks_last_census(const struct ps_slice *slice);

struct ps_extent ps_slice_extent(const struct ps_slice *slice);
bool ps_slice_has_kept_more(struct ps_slice *slice);
bool ps_slice_saw_thread(const struct ps_slice *slice, pid_t tid);

/* Frees a slice's pages, and lets another fork have it. The last slice moves into its position. */
void ps_pool_free_slice(struct ps_pool *pool, size_t position);
