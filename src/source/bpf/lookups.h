/* Turns the kernel's table of cache events into the model's sites and invalidations. */
#pragma once

#include "source/bpf/feed.h"

void ps_lookups_read(struct ps_feed *feed, const struct bpf_map *lookups, struct ps_merger *merger);
