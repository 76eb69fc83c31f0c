/* The processes that count for one trace, and the sum of those that have ended. */
#pragma once

#include "source/meter/clock.h"
#include "source/meter/listener.h"
#include "source/meter/pool.h"
#include "util/table.h"

/* Returns whether the process is to be counted. */
typedef bool ps_meter_news_fn(pid_t pid, enum meter_occasion occasion, void *context);

struct ps_census {
	struct ps_extent ticket; /* only its flags and nodes */
	bool totals_only;
	struct ps_spans *spans; /* or NULL */
	struct ps_clock clock;
	ps_meter_news_fn *visit;
	void *context;

	struct ps_pool **pools;
	size_t pool_count;
	struct ps_table slices; /* by pid, where that is known */
	uint64_t last_tick;	/* of the last update */
	uint64_t next_round_ns, next_search_ns;
	struct ps_recording ended;
	struct ps_merger merger; /* of that */
	bool said_refusal, is_stopping;
};

/* Takes in the memory that came with a letter. */
void ps_census_add(struct ps_census *census, const struct ps_letter *letter);

/* Finds forks and ends, if it is time or with NOW. Returns whether a pool has ended. */
bool ps_census_update(struct ps_census *census, bool now);

/* That process has ended, or has run another program, by this moment at the latest. */
void ps_census_cut_off(struct ps_census *census, pid_t pid);

/* Ends all the counting, and adds it to the sum. */
void ps_census_stop(struct ps_census *census);

/* Offers the slow calls that are new to the timeline, while that still has their samples. */
void ps_census_offer(struct ps_census *census);

void ps_census_read(const struct ps_census *census, struct ps_merger *merger);
void ps_census_free(struct ps_census *census);
