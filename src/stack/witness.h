/* A few bytes of the process, kept to tell later whether what was read along with them holds. */
#pragma once

#include "stack/memory.h"

struct ps_witness {
	uint64_t address;
	size_t size; /* 0 if there is none */
	char then[32], now[32];
};

/* Takes no more than there is room for. */
void ps_witness_take(struct ps_witness *witness, struct ps_memory *memory, uint64_t address,
		     size_t size);

/* Queues a read for each, so that ps_witnesses_hold() can answer after ps_memory_fetch(). */
void ps_witnesses_ask(struct ps_witness *witnesses, size_t count, struct ps_memory *memory);
bool ps_witnesses_hold(const struct ps_witness *witnesses, size_t count);
