// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* Counts Ruby's inline cache events by site, class and reason, and its invalidations. */
#include "source/bpf/programs/probe.bpf.h"

#define RECENT_SITES 128

const volatile bool totals_only;

/* Hits and misses that are not in the table, so that the totals stay whole. */
uint64_t unplaced[2];

/* A site's number stands for its method and place, which saves reading two strings. */
struct recent_site {
	uint64_t number, file, method;
};

struct thread {
	struct scratch scratch;
	struct recent_site recent[RECENT_SITES];
};

TABLE(threads, uint32_t, struct thread, MAX_THREADS);
TABLE(lookups, struct ps_lookup, uint64_t, 1); /* sized before loading */

static const struct thread new_thread;

static __always_inline void read_lookup(struct thread *thread, const struct ps_site_spec *site,
					struct ps_lookup *lookup)
{
	struct scratch *scratch = &thread->scratch;
	uint64_t number = argument(scratch, site, 4);
	struct recent_site *recent = &thread->recent[number % RECENT_SITES];

	if (!number || recent->number != number) {
		int known = intern(&scratch->text, argument(scratch, site, 1));

		recent->method = scratch->text.id;
		known &= intern(&scratch->text, argument(scratch, site, 2));
		recent->file = scratch->text.id;
		recent->number = known ? number : 0;
	}
	lookup->method = recent->method;
	lookup->file = recent->file;
	lookup->line = (int32_t)argument(scratch, site, 3);
	if (site->role & PS_ROLE_MISS)
		lookup->reason = text_argument(scratch, site, 5);
}

static __always_inline bool count_event(void *context, struct thread *thread)
{
	const struct ps_site_spec *site = enter_site(context, &thread->scratch);
	struct ps_lookup lookup = {.role = site->role};
	uint64_t zero = 0;

	lookup.class_name = text_argument(&thread->scratch, site, 0);
	if (site->role & PS_ROLE_CLEAR) {
		lookup.file = text_argument(&thread->scratch, site, 1);
		lookup.line = (int32_t)argument(&thread->scratch, site, 2);
		lookup.method = text_argument(&thread->scratch, site, 3);
	} else {
		read_lookup(thread, site, &lookup);
	}

	uint64_t *count = find_or_add(&lookups, &lookup, &zero);

	if (count)
		__sync_fetch_and_add(count, 1);
	return count;
}

SEC("uprobe")
int on_lookup(void *context)
{
	if (!control.enabled)
		return 0;

	if (!totals_only) {
		uint32_t id = bpf_get_current_pid_tgid();
		struct thread *thread = find_or_add(&threads, &id, &new_thread);

		if (thread && count_event(context, thread))
			return 0;
		drop(PS_DROP_TABLE);
	}

	uint32_t role = control.sites[bpf_get_attach_cookie(context) & (PS_MAX_SITES - 1)].role;

	if (role & PS_ROLE_MISS)
		__sync_fetch_and_add(&unplaced[1], 1);
	else if (!(role & PS_ROLE_CLEAR))
		__sync_fetch_and_add(&unplaced[0], 1);
	return 0;
}

static __always_inline int forget_thread(uint32_t id, bool lives_on)
{
	(void)lives_on;
	if (bpf_map_lookup_elem(&threads, &id))
		bpf_map_delete_elem(&threads, &id);
	return 0;
}

#include "source/bpf/programs/lifetime.bpf.h"
