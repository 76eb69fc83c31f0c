/*
 * Another process's memory, which is untrusted. A read that fails gives zero and leaves a fault
 * behind, after which all reads fail. So a reader need only test for one in its loops.
 */
#pragma once

#include <string.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "util/index.h"
#include "util/util.h"

#define PS_WORD sizeof(uintptr_t)
#define PS_TEXT_MAX 4096

/* What is read at a time, and kept until a reset. No block lies across two pages. */
#define PS_BLOCK 512U

#define PS_FAULT_UNMAPPED "a pointer leads to no memory"

/* In reads, and bytes of text. It ends any loop in the data, and bounds the memory that we use. */
#define PS_MAX_WORK (64U << 20)

/* A member of a struct. A variable is one of the struct at address 0. */
struct ps_member_at {
	uint64_t offset;
	uint32_t size; /* 0 if this build has no such member */
	uint32_t mask; /* of a bit-field */
};

struct ps_memory {
	pid_t pid;
	int fd;
	const char *fault; /* a static phrase, or NULL */
	char **blocks;
	size_t block_count, blocks_allocated;
	struct ps_index index;
	uint64_t work;

	struct iovec ours[256], theirs[256];
	size_t queued;
	bool missed;
	enum {
		PS_BATCH_UNTRIED,
		PS_BATCH_ALLOWED,
		PS_BATCH_FORBIDDEN
	} batch;
};

/* Returns 0 or a negative errno. The descriptor stays with the program that runs now. */
int ps_memory_open(struct ps_memory *memory, pid_t pid);
void ps_memory_close(struct ps_memory *memory);

/* Forgets what has been read, and the fault. */
void ps_memory_reset(struct ps_memory *memory);

/* False once the program has ended, or an exec has replaced it. */
bool ps_memory_is_there(const struct ps_memory *memory);

/*
 * Many reads in few system calls, in the order in which they were queued. They leave no fault, and
 * the bytes of one that fails stay as they were. The result is whether all succeeded.
 */
void ps_memory_queue(struct ps_memory *memory, uint64_t address, void *bytes, size_t size);
bool ps_memory_fetch(struct ps_memory *memory);

/* Queues the block that a peek will soon want. If it cannot be read, it holds zeroes. */
void ps_memory_queue_block(struct ps_memory *memory, uint64_t address);

/* Forgets the fault, where one is no more than an answer. Returns whether there was none. */
bool ps_memory_forgive(struct ps_memory *memory);

/* The value of a member, from a copy of its own bytes. */
static inline uint64_t ps_member_value(const void *bytes, struct ps_member_at member)
{
	union {
		uint8_t u8;
		uint16_t u16;
		uint32_t u32;
		uint64_t u64;
	} copy = {.u64 = 0};

	if (member.size == sizeof(copy)) {
		memcpy(&copy, bytes, sizeof(copy));
		return copy.u64;
	}
	memcpy(&copy, bytes, member.size);

	uint32_t value = member.size == 1 ? copy.u8 : member.size == 2 ? copy.u16 : copy.u32;

	return member.mask ? (value & member.mask) >> __builtin_ctz(member.mask) : value;
}

/* Leaves FAULT behind unless CONDITION holds. Returns whether there is still none. */
bool ps_expect(struct ps_memory *memory, bool condition, const char *fault);

bool ps_peek_bytes(struct ps_memory *memory, uint64_t address, void *bytes, size_t size);

/* An integer of 1, 2, 4 or 8 bytes. */
uint64_t ps_peek_integer(struct ps_memory *memory, uint64_t address, size_t size);
uint64_t ps_peek_word(struct ps_memory *memory, uint64_t address);
uint64_t ps_peek(struct ps_memory *memory, uint64_t base, struct ps_member_at member);
int64_t ps_peek_signed(struct ps_memory *memory, uint64_t base, struct ps_member_at member);

/* Both end in "..." if they were cut at PS_TEXT_MAX bytes. The first has U+FFFD for a NUL. */
char *ps_peek_text(struct ps_memory *memory, uint64_t address, uint64_t length, bool latin1)
	__attribute__((returns_nonnull));
char *ps_peek_c_string(struct ps_memory *memory, uint64_t address) __attribute__((returns_nonnull));
