/*
 * A shot of a Perl interpreter. A sub's context has the place of the call and the sub side by side,
 * and loses the sub when it returns, so it tells by itself whether it is in use.
 */
#pragma once

#include "stack/perl.h"

#define PS_PERL_COPIES 6

struct ps_perl_context {
	uint64_t stackinfo, address, type, flags;
	uint64_t cv; /* or what stands for one */
	struct ps_perl_place call;
	int64_t index;
};

struct ps_perl_view {
	struct ps_stacks *stacks;
	const struct ps_perl_data *perl;
	uint64_t interpreter, hidden;

	/* The frame that has yet to get its place, and the evals around it up to the nearest sub.
	 */
	struct ps_perl_context open[8];
	size_t open_count;

	uint64_t leaving_for; /* the statement to which a sub is just returning, or 0 */
	enum ps_sight sight;
};

/* The innermost first. The caller frees them. */
size_t ps_perl_stackinfos(const struct ps_perl_data *perl, uint64_t interpreter,
			  uint64_t **stackinfos);

int64_t ps_perl_top_in(const struct ps_perl_view *view, unsigned copy, uint64_t stackinfo);

/* The cv is 0 unless it is of a kind that caller() counts, and a sub that has not returned. */
struct ps_perl_context ps_perl_context_in(const struct ps_perl_view *view, unsigned copy,
					  struct ps_perl_context at);

/* Whether the first COUNT copies have the context alike; and with IN_USE, below the top. */
bool ps_perl_stands_still(const struct ps_perl_view *view, const struct ps_perl_context *context,
			  unsigned count, bool in_use);

/* ps_perl_spot(), or NULL and no fault. */
struct ps_spot *ps_perl_spot_if_whole(const struct ps_perl_view *view, uint64_t cv,
				      struct ps_perl_place place);

/* Loose is what could run in any frame: a regex's code, a substitution's, or the compiler's cop. */
enum ps_perl_belonging {
	PS_PERL_FOREIGN,
	PS_PERL_LOOSE,
	PS_PERL_OWN
};

enum ps_perl_belonging ps_perl_belonging_of(const struct ps_perl_view *view, uint64_t cop,
					    const struct ps_perl_context *frame);

/* Adds the open frame to the chain, at the current statement. */
void ps_perl_take_innermost(struct ps_perl_view *view);
