/* Any recording as stacks of named frames with values, which is what profile viewers take. */
#pragma once

#include "model/recording.h"

#define PS_PROFILE_DEPTH 1024
#define PS_PROFILE_VALUES 3

struct ps_profile {
	/* The first is the one that matters most. */
	const struct ps_value_type {
		const char *name, *unit;
	} * types;
	size_t type_count;

	struct ps_profile_frame {
		char *name;
		const char *file; /* the recording's */
		int64_t line;
	} * frames;
	struct ps_sample {
		size_t parent, frame, depth;
		uint64_t values[PS_PROFILE_VALUES];
	} * samples;
	size_t frame_count, sample_count;
};

/*
 * These formats repeat each stack whole, so a deep one is shortened to its outermost frames,
 * "(deeper calls)" and its innermost. A cache's stack is a reason, and under it a site.
 */
void ps_profile_make(const struct ps_recording *recording, struct ps_profile *profile);
void ps_profile_free(struct ps_profile *profile);

/* Fills FRAMES, which has room for PS_PROFILE_DEPTH, innermost first. Returns how many. */
size_t ps_profile_stack(const struct ps_profile *profile, size_t sample, uint64_t *frames);
