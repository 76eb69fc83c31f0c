#include "session/account.h"

#include <sys/wait.h>

#include "model/code.h"
#include "model/fold.h"
#include "model/prune.h"
#include "model/period.h"

static void read_all(struct ps_account *account, struct ps_recording *recording)
{
	const struct ps_roster *roster = account->roster;

	ps_catalog_read(roster->catalog, recording);
	ps_recording_lose(recording, "untraced_processes", roster->untraced.count);
	ps_recording_lose(recording, "process_events", roster->family->overflows);
	ps_recording_lose(recording, "unwatched_execs", roster->family->unwatched);
	ps_observer_read(account->observer, recording);
}

/* Otherwise standard error has told of them. */
static uint64_t count_killed(const struct ps_roster *roster)
{
	return roster->quiet ? roster->deaths + WIFSIGNALED(roster->family->status) : 0;
}

void ps_account_read(struct ps_account *account, struct ps_recording *recording, bool is_over)
{
	read_all(account, recording);
	ps_recording_note(recording, "killed", count_killed(account->roster));
	ps_recording_settle(recording);
	if (is_over && account->roster->vantages)
		ps_recording_quote(recording, account->roster->vantages);
}

/* A process that cannot be traced is counted once, but is missing from every period that it sees.
 */
static void look_at_processes(struct ps_account *account, struct ps_recording *period)
{
	const struct ps_roster *roster = account->roster;
	const struct ps_table *processes = &roster->family->processes;

	ps_recording_lose(period, "still_untraced", account->untraced.count);
	ps_index_free(&account->untraced);
	for (size_t i = 0; i < processes->count; i++) {
		uint64_t pid = processes->rows[i].key;

		if (ps_index_find(&roster->untraced, pid) != PS_NOWHERE)
			ps_index_add(&account->untraced, pid, 0);
		/* It may have given up rights, and source is about to be read with them. */
		if (roster->vantages && ps_roster_source(roster, processes->rows[i].value))
			ps_vantages_note(roster->vantages, (pid_t)pid);
	}
}

static void drop_idle_paths(struct ps_recording *period)
{
	if (period->kind == PS_KIND_LATENCY) {
		ps_latency_prune(period);
		return;
	}

	PS_AUTO_RECORDING struct ps_recording whole = *period;

	*period = (struct ps_recording){0};
	ps_fold_idle(&whole, period);
}

/* Idle paths go last, since generated code is numbered among all of its kin. */
void ps_account_cut(struct ps_account *account, struct ps_recording *period)
{
	const struct ps_roster *roster = account->roster;
	PS_AUTO_RECORDING struct ps_recording taken = {.kind = period->kind};
	struct ps_recording now = {.kind = period->kind, .untimed = period->untimed};
	uint64_t killed = count_killed(roster);

	ps_catalog_take(roster->catalog, &taken);
	read_all(account, &now);
	ps_observer_forget(account->observer);
	ps_period_cut(period, &taken, &now, &account->last);
	ps_recording_note(period, "killed", killed - account->killed);
	account->killed = killed;
	look_at_processes(account, period);
	ps_recording_settle(period);
	drop_idle_paths(period);
	if (roster->vantages)
		ps_recording_quote(period, roster->vantages);
}

void ps_account_free(struct ps_account *account)
{
	ps_recording_free(&account->last);
	ps_index_free(&account->untraced);
}
