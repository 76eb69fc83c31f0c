#include "follow/family.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "session/metering.h"
#include "follow/sideband.h"

#define HELD UINT64_MAX
#define POLL_NS 200000000
#define MAX_STEPS 10000

static struct ps_member *find(const struct ps_family *family, pid_t pid)
{
	struct ps_member *member = family->members;

	while (member && member->pid != pid)
		member = member->next;
	return member;
}

static struct ps_member *admit(struct ps_family *family, pid_t pid)
{
	struct ps_member *member = ps_member_new(pid, family->epoll);

	member->next = family->members;
	family->members = member;
	return member;
}

struct ps_member *ps_family_member(struct ps_family *family, pid_t pid)
{
	struct ps_member *member = find(family, pid);

	return member ? member : admit(family, pid);
}

void ps_family_account(struct ps_family *family, struct ps_arm *arm, uint64_t since_ns)
{
	bool late = family->started_ns && arm->armed_ns > since_ns &&
		    arm->armed_ns > family->started_ns;

	if (arm->known->irrelevant || arm->reported || (!arm->failed && !late))
		return;
	arm->reported = true;
	++*(arm->failed ? &family->untraced : &family->gaps);
}

/*
 * The member has been able to run the interpreter since SINCE_NS, or is HELD before it can. A meter
 * that is loaded now owes word of its start.
 */
static struct ps_arm *runs(struct ps_family *family, struct ps_member *member,
			   struct ps_known *known, uint64_t since_ns)
{
	struct ps_arm *arm = ps_member_arm(member, known, family->catalog);
	bool is_new = !arm->mapped;

	arm->mapped = true;
	if (is_new)
		arm->since_ns = member->stepping ? HELD : since_ns;
	if (!arm->metered) {
		ps_family_account(family, arm, since_ns);
	} else if (is_new) {
		member->loads += family->started_ns && !ps_family_is_polling(family);
		arm->next_look_ns = 0;
		if (!family->started_ns)
			ps_metering_offer(family, member, arm);
	}
	return arm;
}

static void maps(struct ps_family *family, const struct ps_mapping *mapping, uint64_t since_ns)
{
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)mapping->pid);
	struct ps_elf *file = ps_mapping_file(mapping);
	bool out_of_reach = !file && ps_is_named_like_interpreter(mapping->path);
	struct ps_known *known = ps_catalog_file(family->catalog, file, executable, mapping->pid);

	if (known)
		runs(family, find(family, mapping->pid), known, since_ns);
	else if (out_of_reach)
		family->untraced++;
}

static int found_mapping(const struct ps_mapping *mapping, void *family)
{
	maps(family, mapping, 0);
	return 0;
}

/* A child can come before its parent in /proc, so this goes round until it finds no more. */
static void scan(struct ps_family *family)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_list_pids("/proc", &pids);
	PS_AUTO_FREE struct ps_process_status *statuses = ps_alloc(count, sizeof(*statuses));

	for (size_t i = 0; i < count; i++)
		if (pids[i] != getpid())
			ps_process_status(pids[i], &statuses[i]);
	for (bool more = true; more;) {
		more = false;
		for (size_t i = 0; i < count; i++) {
			bool is_orphan =
				family->is_command && ps_family_is_polling(family) &&
				statuses[i].parent == getpid() &&
				ps_index_find(&family->strangers, (uint64_t)pids[i]) == PS_NOWHERE;

			if ((is_orphan || find(family, statuses[i].parent)) &&
			    !statuses[i].zombie && !find(family, pids[i])) {
				admit(family, pids[i]);
				more = true;
			}
		}
	}
	for (struct ps_member *member = family->members; member; member = member->next)
		ps_process_each_mapping(member->pid, found_mapping, family);
}

static void forked(struct ps_family *family, const struct ps_news *news)
{
	const struct ps_member *parent = find(family, news->parent);
	struct ps_member *child = find(family, news->pid);

	/* The number has been used again. Nothing can find the old member by it from now on. */
	if (child && child->since_ns < news->time_ns) {
		child->pid = -1;
		child = NULL;
	}
	if (!parent || news->pid == getpid())
		return;
	if (!child)
		child = admit(family, news->pid);
	for (size_t i = 0; i < parent->arm_count; i++) {
		const struct ps_arm *arm = &parent->arms[i];

		if (!arm->mapped || !arm->known->usable)
			continue;

		struct ps_arm *inherited = ps_member_arm(child, arm->known, family->catalog);

		/* A child has its parent's ticket, and whatever kept its parent's meter from us. */
		if (inherited->metered && arm->links.count && !child->joined)
			ps_member_probe(child, inherited, family->catalog);
		if (arm->metered && arm->armed_ns < news->time_ns)
			inherited->mapped = true;
		else
			runs(family, child, arm->known, family->holding ? HELD : news->time_ns);
	}
}

static void take_news(const struct ps_news *news, void *context)
{
	struct ps_family *family = context;
	struct ps_member *member = find(family, news->pid);

	if (news->type == PS_NEWS_LOST) {
		family->unseen += family->started_ns != 0;
		scan(family);
	} else if (news->type == PS_NEWS_FORK) {
		forked(family, news);
	} else if (!member) {
		return;
	} else if (news->type == PS_NEWS_EXEC) {
		ps_member_exec(member);
	} else if (news->type == PS_NEWS_LEADER_EXIT) {
		member->leader_gone = true;
	} else if (member->just_execed) {
		/* The executable itself, which is mapped before the exec is over. */
		member->just_execed = false;
		maps(family, news->mapping, family->holding ? HELD : news->time_ns);
	} else if (ps_is_interpreter_library(news->mapping->path)) {
		maps(family, news->mapping, news->time_ns);
	}
}

/* A shell leaves some, as for `2> >(tee log)`. */
static void find_strangers(struct ps_family *family, pid_t command)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_list_pids("/proc", &pids);
	struct ps_process_status status;

	for (size_t i = 0; i < count; i++)
		if (pids[i] != command && ps_process_status(pids[i], &status) &&
		    status.parent == getpid())
			ps_index_add(&family->strangers, (uint64_t)pids[i], 0);
}

/* The root is armed first, since the news of a busy machine could overflow during a calibration. */
int ps_family_open(struct ps_family *family, pid_t root)
{
	admit(family, root);
	if (!family->is_command)
		ps_process_each_mapping(root, found_mapping, family);
	if (!family->catalog->obstacle)
		family->sideband = ps_sideband_open(family->epoll);
	if (!family->sideband && !family->catalog->meter)
		return -1;
	if (!family->is_command) {
		scan(family);
	} else if (ps_family_is_polling(family)) {
		/* Polling finds a process by its parent, so orphans must come to this one. */
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		find_strangers(family, root);
	}
	ps_family_update(family);
	return 0;
}

void ps_family_close(struct ps_family *family)
{
	for (struct ps_member *member; (member = family->members);) {
		family->members = member->next;
		ps_member_free(member);
	}
	ps_index_free(&family->strangers);
	ps_sideband_close(family->sideband);
	family->sideband = NULL;
}

void ps_family_update(struct ps_family *family)
{
	if (family->sideband)
		ps_sideband_read(family->sideband, take_news, family);
	ps_metering_update(family, false);
}

/* An orphan is one of these before a poll has found it. */
static bool has_children(void)
{
	return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* A member's last deeds must be read before it is forgotten. */
bool ps_family_sweep(struct ps_family *family)
{
	struct ps_meter *meter = family->catalog->meter;
	bool any_ended = false;

	for (struct ps_member *member = family->members; member; member = member->next)
		any_ended |= member->ended = ps_member_has_ended(member);
	if (ps_family_is_polling(family) && (any_ended || ps_now_ns() > family->next_poll_ns)) {
		scan(family);
		family->next_poll_ns = ps_now_ns() + POLL_NS;
	}
	ps_family_update(family);
	for (struct ps_member **link = &family->members, *member; (member = *link);) {
		if (member->ended) {
			*link = member->next;
			ps_metering_settle(family, member, true);
			ps_member_free(member);
		} else {
			link = &member->next;
		}
	}
	return family->members || (meter && ps_meter_is_counting(meter, 0)) ||
	       (family->is_command && ps_family_is_polling(family) && !family->strangers.count &&
		has_children());
}

void ps_family_hold_new(struct ps_family *family, pid_t pid)
{
	struct ps_process_status status;

	ps_family_update(family);
	if (!family->catalog->meter)
		return;
	ps_meter_reach(family->catalog->meter, pid);
	if (!family->sideband && ps_process_status(pid, &status) && status.leader == pid)
		ps_family_member(family, pid);
}

void ps_family_hold_exec(struct ps_family *family, pid_t pid)
{
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)pid);

	ps_family_update(family);

	struct ps_member *member = find(family, pid);

	if (!member)
		return;
	if (!family->sideband)
		ps_member_exec(member);

	struct ps_known *known = ps_catalog_program(family->catalog, executable, pid);

	member->stepping = 0;
	if (!known)
		return;

	const struct ps_arm *arm = family->sideband ? ps_member_arm(member, known, family->catalog)
						    : runs(family, member, known, HELD);

	if (arm->metered && !ps_meter_expects(family->catalog->meter, pid))
		member->stepping = MAX_STEPS;
	member->stepped_arm = (size_t)(arm - member->arms);
}

/* The ticket must go in after the loader has mapped the interpreter, and before that starts. */
bool ps_family_steps(struct ps_family *family, pid_t pid)
{
	struct ps_member *member = find(family, pid);

	if (!member || !member->stepping)
		return false;
	ps_family_update(family);
	member->stepping--;
	if (!ps_metering_offer(family, member, &member->arms[member->stepped_arm]))
		member->stepping = 0;
	return member->stepping;
}

bool ps_family_is_armed(const struct ps_family *family)
{
	for (const struct ps_member *member = family->members; member; member = member->next)
		for (size_t i = 0; i < member->arm_count; i++)
			if (!member->arms[i].failed)
				return true;
	return false;
}

size_t ps_family_pids(const struct ps_family *family, pid_t **pids)
{
	size_t count = 0;

	for (const struct ps_member *member = family->members; member; member = member->next)
		*PS_APPEND(*pids, count) = member->pid;
	return count;
}

void ps_family_losses(const struct ps_family *family, struct ps_recording *recording)
{
	ps_recording_lose(recording, "attach_gaps", family->gaps);
	ps_recording_lose(recording, "untraced_processes", family->untraced);
	ps_recording_lose(recording, "process_events", family->unseen);
	ps_recording_lose(recording, "unanswered", family->unanswered);
}
