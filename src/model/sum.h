/* Adds up whole recordings of one kind, from any hosts and periods, one at a time. */
#pragma once

#include "model/merge.h"

struct ps_sum {
	struct ps_merger merger;
	struct ps_index listed, named, periods;
	size_t names[PS_LABELS];
	size_t count;
};

/* RESULT starts empty. */
struct ps_sum ps_sum_new(struct ps_recording *result);
void ps_sum_free(struct ps_sum *sum);

/* The command that made a recording, with any option that gives its figures another meaning. */
char *ps_kind_title(const struct ps_recording *recording);

/* Both may change PART. The second adds what ps_forget_levels() had taken from it. */
void ps_sum_add(struct ps_sum *sum, struct ps_recording *part);
void ps_sum_add_levels(struct ps_sum *sum, struct ps_recording *part);

/* Settles the result. Nothing can be added afterwards. */
void ps_sum_finish(struct ps_sum *sum);
