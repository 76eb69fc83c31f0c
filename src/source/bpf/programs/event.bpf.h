/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An entry or a return, from the arguments of either provider. */
#pragma once

#include "source/bpf/programs/probe.bpf.h"

/* 0 unless calls are streamed. It is set before loading, so the verifier drops the other half. */
const volatile uint32_t flow_levels;

struct event {
	struct ps_flow_record record;
	uint64_t function;
	uint32_t depth;
};

/* A C method's place is its caller's, and Ruby gives a method's own line only at its entry. */
__noinline int read_name(struct scratch *scratch, const struct ps_site_spec *site,
			 struct event *event)
{
	if (!scratch || !site || !event)
		return 0;

	struct ps_name *name = &event->record.name;

	if (site->role & PS_ROLE_RUBY) {
		name->package = text_argument(scratch, site, 0);
		name->name = text_argument(scratch, site, 1);
		if (!(site->role & PS_ROLE_NATIVE))
			name->file = text_argument(scratch, site, 2);
		if (!(site->role & (PS_ROLE_NATIVE | PS_ROLE_RETURN)))
			name->line = argument(scratch, site, 3);
	} else {
		name->name = text_argument(scratch, site, 0);
		name->file = text_argument(scratch, site, 1);
		name->line = argument(scratch, site, 2);
		name->package = text_argument(scratch, site, 3);
	}
	event->function = ps_function_id(control.seed, name);
	return 0;
}

static __always_inline void read_place(const struct scratch *scratch,
				       const struct ps_site_spec *site, struct event *event)
{
	struct ps_flow_record *record = &event->record;

	record->returning = site->role & PS_ROLE_RETURN;
	record->name.flags = (site->role & PS_ROLE_RUBY ? PS_NAME_RUBY : 0) |
			     (site->role & PS_ROLE_NATIVE ? PS_NAME_NATIVE : 0);
	if (site->role & PS_ROLE_NO_DEPTH)
		return;
	if (site->role & PS_ROLE_RUBY) {
		uint64_t frame = argument(scratch, site, 5);

		record->fiber = argument(scratch, site, 4);
		record->unwinding = frame & 1;
		record->name.flags |= frame & 2 ? PS_NAME_SINGLETON : 0;
		event->depth = frame >> 8;
	} else {
		event->depth = argument(scratch, site, 4);
		record->unwinding = flow_levels ? argument(scratch, site, 5) & 1 : 0;
	}
}
