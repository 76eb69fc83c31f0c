/* What the unit tests share: cmocka, seeded randomness, and buffers that fault when overrun. */
#pragma once

#include "util/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#define GUARDED_SIZE ((size_t)65536)

/* SplitMix64. PROBESMITH_SEED chooses other inputs than the usual ones. */
static inline uint64_t random_bits(void)
{
	static uint64_t state;

	if (!state) {
		const char *seed = getenv("PROBESMITH_SEED");

		state = seed ? strtoull(seed, NULL, 0) : 1;
	}

	uint64_t bits = state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline size_t random_below(size_t limit)
{
	return random_bits() % limit;
}

/* A copy that ends where an unreadable page starts. It lasts until the next call. */
static inline void *guarded_copy(const void *bytes, size_t size)
{
	static char *area;

	if (!area) {
		area = mmap(NULL, 2 * GUARDED_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (area == MAP_FAILED || mprotect(area + GUARDED_SIZE, GUARDED_SIZE, PROT_NONE))
			abort();
	}
	return memcpy(area + GUARDED_SIZE - size, bytes, size);
}
