/*
 * Another process's memory, which is untrusted. A read that fails gives zero and leaves a fault
 * behind, after which all reads fail. So a reader need only test for one in its loops.
 */
#pragma once

#include <sys/types.h>

#include "util/index.h"
#include "util/util.h"

#define PS_WORD sizeof(uintptr_t)
#define PS_TEXT_MAX 4096

/* In reads, and bytes of text. It ends any loop in the data, and bounds the memory that we use. */
#define PS_MAX_WORK (64U << 20)

/* A member of a struct. A variable is one of the struct at address 0. */
struct ps_member_at {
	uint64_t offset;
	uint32_t size; /* 0 if this build has no such member */
	uint32_t mask; /* of a bit-field */
};

struct ps_memory {
	int fd;
	const char *fault; /* a static phrase, or NULL */
	char **pages;
	size_t page_count;
	struct ps_index index;
	uint64_t work;
};

/* Returns 0 or a negative errno. The descriptor stays with the program that runs now. */
int ps_memory_open(struct ps_memory *memory, pid_t pid);
void ps_memory_close(struct ps_memory *memory);

/* Forgets what has been read, and the fault. */
void ps_memory_reset(struct ps_memory *memory);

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
