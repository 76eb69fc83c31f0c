/* Makes recordings of what the sources have counted, and of what the session itself has missed. */
#pragma once

#include "session/observer.h"

struct ps_account {
	struct ps_roster *roster;
	struct ps_observer *observer;

	/* At the end of the last period. */
	struct ps_recording last;
	uint64_t killed;
	struct ps_index untraced;
};

/* Both add to a recording that has only its heading, and settle it. */
void ps_account_read(struct ps_account *account, struct ps_recording *recording, bool is_over);
void ps_account_cut(struct ps_account *account, struct ps_recording *period);

void ps_account_free(struct ps_account *account);
