/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads a probe's arguments and strings.
 *
 * Functions that are not static are verified once, and not once for each path that leads to them,
 * which keeps loading quick. The verifier makes them check their pointers, and Linux 6.1 does
 * not take such a pointer as the key of a table.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <bpf/bpf_helpers.h>

#include "source/bpf/programs/shared.h"

#ifdef PS_ARCH_x86_64
#define REGISTERS 20
#else
#define REGISTERS 32
#endif

#define ANNOUNCED_SLOTS 65536
#define MAX_THREADS 32768

char LICENSE[] SEC("license") = "Dual BSD/GPL";

struct ps_control control;

/* The ids of strings that the reader has. One that is pushed out is just sent again. */
uint64_t announced[ANNOUNCED_SLOTS];

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, PS_RING_SIZE);
} ring SEC(".maps");

/* Entries are allocated as they are needed. */
#define TABLE(name, key_type, value_type, size)                                                    \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_HASH);                                                   \
		__uint(map_flags, BPF_F_NO_PREALLOC);                                              \
		__uint(max_entries, size);                                                         \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
	} name SEC(".maps")

/* One for each thread: a uprobe's program can be preempted, so one for each CPU would not do. */
struct scratch {
	uint64_t registers[32];
	struct ps_text_record text;
};

static __always_inline void drop(enum ps_drop cause)
{
	__sync_fetch_and_add(&control.drops[cause], 1);
}

static __always_inline void *find_or_add(void *table, const void *key, const void *initial)
{
	void *value = bpf_map_lookup_elem(table, key);

	if (value)
		return value;
	bpf_map_update_elem(table, key, initial, BPF_NOEXIST);
	return bpf_map_lookup_elem(table, key);
}

/* A wake-up costs more than an event, so the reader polls, and is woken only as the ring fills. */
static __always_inline bool send(void *record, uint64_t size)
{
	uint64_t used = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
	bool wake = (used ^ (used + size + 16)) >= PS_RING_SIZE / 8;

	return !bpf_ringbuf_output(&ring, record, size,
				   wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* The context can only be read at constant offsets, so the registers are copied out of it. */
static __always_inline struct ps_site_spec *enter_site(void *context, struct scratch *scratch)
{
#pragma unroll
	for (int i = 0; i < REGISTERS; i++)
		scratch->registers[i] = ((volatile uint64_t *)context)[i];
	return &control.sites[bpf_get_attach_cookie(context) & (PS_MAX_SITES - 1)];
}

static __always_inline uint64_t widen(const struct ps_argument *argument, uint64_t value)
{
	uint64_t spare_bits = (64 - 8 * argument->size) & 63;
	uint64_t sign = (uint64_t)argument->is_signed << (63 - spare_bits);

	return ((value << spare_bits >> spare_bits) ^ sign) - sign;
}

__noinline int evaluate(const struct scratch *scratch, const struct ps_argument *argument,
			uint64_t *result)
{
	if (!scratch || !argument || !result)
		return 0;

	uint64_t value = argument->displacement;

	if (argument->base != PS_NO_REGISTER)
		value += scratch->registers[argument->base & 31];
	if (argument->index != PS_NO_REGISTER)
		value += scratch->registers[argument->index & 31] << (argument->scale & 3);
	if (argument->in_memory &&
	    bpf_probe_read_user(&value, ((argument->size - 1) & 7) + 1, (void *)value))
		drop(PS_DROP_UNREADABLE);
	*result = widen(argument, value);
	return 0;
}

static __always_inline uint64_t argument(const struct scratch *scratch,
					 const struct ps_site_spec *site, int index)
{
	const struct ps_argument *argument = &site->arguments[index];
	uint64_t value = 0;

	/* Most are plain registers. With the CPU's mitigations, a call costs more than all the
	 * rest. */
	if (argument->is_register)
		return widen(argument, scratch->registers[argument->base & 31]);
	evaluate(scratch, argument, &value);
	return value;
}

static __always_inline uint64_t *slot_of(uint64_t bits)
{
	return &announced[bits & (ANNOUNCED_SLOTS - 1)];
}

__noinline int announce(struct ps_text_record *text, uint64_t length)
{
	if (!text || length > PS_TEXT_LIMIT)
		return 0;

	uint64_t *first = slot_of(text->id), *second = slot_of(text->id >> 32);

	if (*second == text->id)
		return 1;
	if (!send(text, __builtin_offsetof(struct ps_text_record, words) + length + 1))
		return 0;
	*(*first ? second : first) = text->id;
	return 1;
}

/* Leaves the string's id in TEXT. Returns whether the reader has the string. */
__noinline int intern(struct ps_text_record *text, uint64_t address)
{
	if (!text)
		return 0;

	long size = bpf_probe_read_user_str(text->words, PS_TEXT_LIMIT + 2, (void *)address);

	/* For an empty string, Linux 6.1 does not count the NUL. */
	if (size <= 1) {
		text->id = size < 0 ? PS_TEXT_UNREADABLE : PS_TEXT_EMPTY;
		if (size < 0)
			drop(PS_DROP_UNREADABLE);
		return 1;
	}

	uint64_t cut = size - 1 > PS_TEXT_LIMIT;
	uint64_t length = (size - 1 - cut) & PS_TEXT_LIMIT;
	uint64_t hash = control.seed + cut;

	text->type = PS_RECORD_TEXT;
	text->cut = cut;
	text->words[length / 8] &= (1ULL << 8 * (length % 8)) - 1;
	text->id = length / 8;
	/* The bound is read back from memory, so that the verifier sees one path out of the loop.
	 */
	for (uint64_t i = 0; i <= PS_TEXT_LIMIT / 8 && i <= *(volatile uint64_t *)&text->id; i++)
		hash = ps_mix(hash, text->words[i]);
	text->id = hash;
	return *slot_of(hash) == hash || announce(text, length);
}

static __always_inline uint64_t text_argument(struct scratch *scratch,
					      const struct ps_site_spec *site, int index)
{
	intern(&scratch->text, argument(scratch, site, index));
	return scratch->text.id;
}
