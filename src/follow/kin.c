#include "util/util.h"

#include "follow/kin.h"

#include "target/process.h"

static bool has(const struct ps_index *index, pid_t pid)
{
	return ps_index_find(index, (uint64_t)pid) != PS_NOWHERE;
}

/* A child can come before its parent in /proc, so this goes round until it finds no more. */
size_t ps_find_kin(const struct ps_table *known, const struct ps_index *strangers, pid_t **found)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	PS_CLEANUP(ps_index_free) struct ps_index added = {0};
	size_t count = ps_list_pids("/proc", &pids), found_count = 0;
	PS_AUTO_FREE pid_t *parents = ps_alloc(count, sizeof(*parents));
	struct ps_process_status status;
	pid_t self = getpid();

	for (size_t i = 0; i < count; i++)
		if (pids[i] != self && !has(&known->index, pids[i]) &&
		    ps_process_status(pids[i], &status) && !status.zombie)
			parents[i] = status.parent;
	for (bool more = true; more;) {
		more = false;
		for (size_t i = 0; i < count; i++) {
			bool is_orphan =
				strangers && parents[i] == self && !has(strangers, pids[i]);

			if (!is_orphan && !has(&known->index, parents[i]) &&
			    !has(&added, parents[i]))
				continue;
			ps_index_add(&added, (uint64_t)pids[i], 0);
			*PS_APPEND(*found, found_count) = pids[i];
			parents[i] = 0;
			more = true;
		}
	}
	return found_count;
}

void ps_find_strangers(pid_t command, struct ps_index *strangers)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_list_pids("/proc", &pids);
	struct ps_process_status status;

	for (size_t i = 0; i < count; i++)
		if (pids[i] != command && ps_process_status(pids[i], &status) &&
		    status.parent == getpid())
			ps_index_add(strangers, (uint64_t)pids[i], 0);
}
