#include "follow/member.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#include "target/process.h"

struct ps_member *ps_member_new(pid_t pid, int epoll)
{
	struct ps_member *member = ps_alloc(1, sizeof(*member));

	member->pid = pid;
	member->since_ns = ps_now_ns();
	member->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	epoll_ctl(epoll, EPOLL_CTL_ADD, member->pidfd,
		  &(struct epoll_event){.events = EPOLLIN | EPOLLONESHOT});
	return member;
}

void ps_member_free(struct ps_member *member)
{
	for (size_t i = 0; i < member->arm_count; i++)
		ps_links_release(&member->arms[i].links);
	ps_closep(&member->pidfd);
	free(member->arms);
	free(member);
}

bool ps_member_has_ended(const struct ps_member *member)
{
	struct ps_process_status status;

	if (member->pidfd < 0)
		return !ps_process_status(member->pid, &status) || status.zombie;
	return poll(&(struct pollfd){.fd = member->pidfd, .events = POLLIN}, 1, 0) > 0;
}

void ps_member_probe(struct ps_member *member, struct ps_arm *arm, struct ps_catalog *catalog)
{
	static bool warned;
	struct ps_known *known = arm->known;
	const struct ps_plan *plan = &known->plan;
	bool usable = known->usable && ps_catalog_plan(catalog, known, member->pid);
	int error = !usable ? 0
			    : ps_uprobe_attach(plan->program, known->interpreter->file,
					       plan->probes, plan->count, member->pid, &arm->links);

	arm->metered = false;
	arm->armed_ns = error ? UINT64_MAX : ps_now_ns();
	arm->failed = !usable || (error && error != -ESRCH);
	if (!arm->failed)
		ps_catalog_use(catalog, PS_VIA_PROBES);
	if (error && arm->failed && !warned) {
		ps_say("cannot arm %s in process %d: %s%s", known->interpreter->file->path,
		       (int)member->pid, strerror(-error),
		       error == -EMFILE ? "; raise ulimit -n, or use --binary" : "");
		warned = true;
	}
}

struct ps_arm *ps_member_arm(struct ps_member *member, struct ps_known *known,
			     struct ps_catalog *catalog)
{
	for (size_t i = 0; i < member->arm_count; i++)
		if (member->arms[i].known == known)
			return &member->arms[i];

	struct ps_arm *arm = PS_APPEND(member->arms, member->arm_count);

	arm->known = known;
	arm->metered = known->metered;
	if (!arm->metered)
		ps_member_probe(member, arm, catalog);
	return arm;
}

/*
 * Uprobes outlive an exec. But they hang on the leader, which dies if another thread execs. Then
 * the old links must be gone before new ones are made, or both would count.
 */
void ps_member_exec(struct ps_member *member)
{
	while (member->leader_gone && member->arm_count)
		ps_links_close(&member->arms[--member->arm_count].links);
	for (size_t i = 0; i < member->arm_count; i++)
		member->arms[i].mapped = false;
	member->leader_gone = false;
	member->just_execed = true;
}
