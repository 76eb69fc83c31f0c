/* Runs a trace, and writes its reports. */
#pragma once

#include "cli/periods.h"
#include "session/session.h"

/* Returns the exit status. */
int ps_run_trace(struct ps_session_options *options, struct ps_reporting *reporting,
		 struct ps_periods *periods);
