#include "stack/witness.h"

void ps_witness_take(struct ps_witness *witness, struct ps_memory *memory, uint64_t address,
		     size_t size)
{
	witness->address = address;
	witness->size = size < sizeof(witness->then) ? size : sizeof(witness->then);
	ps_peek_bytes(memory, address, witness->then, witness->size);
}

void ps_witnesses_ask(struct ps_witness *witnesses, size_t count, struct ps_memory *memory)
{
	for (struct ps_witness *one = witnesses; one < witnesses + count; one++) {
		/* It must differ if it cannot be read. */
		one->now[0] = (char)~one->then[0];
		if (one->size)
			ps_memory_queue(memory, one->address, one->now, one->size);
	}
}

bool ps_witnesses_hold(const struct ps_witness *witnesses, size_t count)
{
	for (const struct ps_witness *one = witnesses; one < witnesses + count; one++)
		if (memcmp(one->then, one->now, one->size) != 0)
			return false;
	return true;
}
