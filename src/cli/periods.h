/* --every, --keep-files and --after: what becomes of the recordings that a trace makes. */
#pragma once

#include <pthread.h>

#include "cli/courier.h"
#include "cli/reporting.h"
#include "report/series.h"

struct ps_periods {
	uint64_t every_ns; /* 0 for one recording of the whole trace */
	uint64_t keep;	   /* files of each output; 0 for all */
	struct ps_courier courier;

	struct ps_reporting *reporting;
	uint64_t trace, number, unwritten;
	bool failed, has_warned;
	struct ps_recording pending;
	struct ps_series series;
	pthread_t writer;
	bool is_writing;
};

/* Both return 0, or the exit status. The second is for outputs that have their formats. */
int ps_periods_check_patterns(const struct ps_command *command,
			      const struct ps_reporting *reporting);
int ps_periods_settle(const struct ps_command *command, struct ps_periods *periods,
		      struct ps_reporting *reporting);

/* Whether the last period has been written. While it has not, the present one goes on. */
bool ps_periods_are_ready(struct ps_periods *periods);

/* Takes the recording over, and writes it while the trace goes on. */
void ps_periods_write(struct ps_periods *periods, struct ps_recording *recording);

/* Waits for that. Fails if any period or any command of --after did. */
int ps_periods_finish(struct ps_periods *periods);
