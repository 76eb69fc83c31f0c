/* The kernel's news of forks, execs and newly mapped code. */
#pragma once

#include "target/process.h"

struct ps_news {
	enum {
		PS_NEWS_FORK,
		PS_NEWS_EXEC,
		PS_NEWS_MAP,
		PS_NEWS_LEADER_EXIT,
		PS_NEWS_LOST,
	} type;
	pid_t pid, parent;
	uint64_t time_ns;
	const struct ps_mapping *mapping;
};

typedef void ps_news_fn(const struct ps_news *news, void *context);

#define PS_EVERY_PROCESS (-1)

/*
 * Adds its descriptors to the epoll set, or fails silently. PS_EVERY_PROCESS takes root. Any user
 * may watch a process of one thread and its future descendants, if kernel.perf_event_paranoid is 2
 * or less; but that ends where one gains privileges.
 */
struct ps_sideband *ps_sideband_open(pid_t root, int epoll);
void ps_sideband_close(struct ps_sideband *sideband);

/* Visits, in order, all that happened before this call. */
void ps_sideband_read(struct ps_sideband *sideband, ps_news_fn *visit, void *context);
