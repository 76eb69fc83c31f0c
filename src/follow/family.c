#include "follow/family.h"

#include "follow/sideband.h"

#define HELD UINT64_MAX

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

/* The member has been able to run the interpreter since SINCE_NS, or is HELD before it can. */
static void runs(struct ps_family *family, struct ps_member *member, const struct ps_known *known,
		 uint64_t since_ns)
{
	struct ps_arm *arm = ps_member_arm(member, known);
	bool late = family->started_ns && arm->armed_ns > since_ns &&
		    arm->armed_ns > family->started_ns;

	arm->mapped = true;
	if (known->irrelevant || arm->reported || (!arm->failed && !late))
		return;
	arm->reported = true;
	++*(arm->failed ? &family->untraced : &family->gaps);
}

static void maps(struct ps_family *family, const struct ps_mapping *mapping, uint64_t since_ns)
{
	PS_AUTO_FREE char *executable = ps_format("/proc/%d/exe", (int)mapping->pid);
	struct ps_elf *file = ps_mapping_file(mapping);
	bool out_of_reach = !file && ps_is_named_like_interpreter(mapping->path);
	const struct ps_known *known =
		ps_catalog_file(family->catalog, file, executable, mapping->pid);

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
			if (find(family, statuses[i].parent) && !find(family, pids[i])) {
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
	for (size_t i = 0; i < parent->arm_count; i++)
		if (parent->arms[i].mapped && parent->arms[i].known->usable)
			runs(family, child, parent->arms[i].known,
			     family->holding ? HELD : news->time_ns);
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

/* The root is armed first, since the news of a busy machine could overflow during a calibration. */
int ps_family_open(struct ps_family *family, pid_t root, bool newborn)
{
	admit(family, root);
	if (!newborn)
		ps_process_each_mapping(root, found_mapping, family);
	family->sideband = ps_sideband_open(family->epoll);
	if (!family->sideband)
		return -1;
	if (!newborn)
		scan(family);
	ps_family_update(family);
	return 0;
}

void ps_family_close(struct ps_family *family)
{
	for (struct ps_member *member; (member = family->members);) {
		family->members = member->next;
		ps_member_free(member);
	}
	ps_sideband_close(family->sideband);
	family->sideband = NULL;
}

void ps_family_update(struct ps_family *family)
{
	if (family->sideband)
		ps_sideband_read(family->sideband, take_news, family);
}

/* A member's last deeds must be read before it is forgotten. */
void ps_family_sweep(struct ps_family *family)
{
	for (struct ps_member *member = family->members; member; member = member->next)
		member->ended = ps_member_has_ended(member);
	ps_family_update(family);
	for (struct ps_member **link = &family->members, *member; (member = *link);) {
		if (member->ended) {
			*link = member->next;
			ps_member_free(member);
		} else {
			link = &member->next;
		}
	}
}

void ps_family_prepare(struct ps_family *family, pid_t pid, const char *executable)
{
	PS_AUTO_FREE char *running = ps_format("/proc/%d/exe", (int)pid);
	struct ps_member *member = find(family, pid);
	const struct ps_known *known =
		member ? ps_catalog_program(family->catalog, executable ? executable : running,
					    executable ? 0 : pid)
		       : NULL;

	if (known)
		ps_member_arm(member, known);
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
}
