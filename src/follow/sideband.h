/* The kernel's news of forks, execs and newly mapped code, for every process. */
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

/* Adds its descriptors to the epoll set. */
struct ps_sideband *ps_sideband_open(int epoll);
void ps_sideband_close(struct ps_sideband *sideband);

/* Visits, in order, all that happened before this call. */
void ps_sideband_read(struct ps_sideband *sideband, ps_news_fn *visit, void *context);
