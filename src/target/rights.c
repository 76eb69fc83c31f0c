#include "util/util.h"
#include "target/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#ifdef __linux__
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "target/procfs.h"

static void parse_line(char *line, struct ps_rights *rights)
{
	char *at = line + strcspn(line, "\t");

	if (ps_starts_with(line, "Uid:"))
		for (size_t i = 0; i < PS_IDS; i++)
			rights->users[i] = (uid_t)strtoul(at, &at, 10);
	else if (ps_starts_with(line, "Gid:"))
		for (size_t i = 0; i < PS_IDS; i++)
			rights->main_groups[i] = (gid_t)strtoul(at, &at, 10);
	else if (ps_starts_with(line, "Groups:"))
		while ((at = strpbrk(at, "0123456789")))
			*PS_APPEND(rights->groups, rights->group_count) =
				(gid_t)strtoul(at, &at, 10);
	else if (ps_starts_with(line, "CapEff:"))
		rights->effective = strtoull(at, NULL, 16);
	else if (ps_starts_with(line, "CapPrm:"))
		rights->permitted = strtoull(at, NULL, 16);
	else if (ps_starts_with(line, "CapBnd:"))
		rights->bounding = strtoull(at, NULL, 16);
}

bool ps_rights_read(pid_t pid, struct ps_rights *rights)
{
	PS_AUTO_FREE char *path = ps_process_path(pid, "status");
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	PS_AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	*rights = (struct ps_rights){0};
	while (file && getline(&line, &capacity, file) > 0) {
		parse_line(line, rights);
		if (ps_starts_with(line, "CapBnd:"))
			return true;
	}
	return false;
}

void ps_rights_free(struct ps_rights *rights)
{
	free(rights->groups);
	*rights = (struct ps_rights){0};
}

bool ps_rights_equal(const struct ps_rights *a, const struct ps_rights *b)
{
	return a->users[PS_ID_FILES] == b->users[PS_ID_FILES] &&
	       a->main_groups[PS_ID_FILES] == b->main_groups[PS_ID_FILES] &&
	       a->effective == b->effective && a->group_count == b->group_count &&
	       (!a->group_count || !memcmp(a->groups, b->groups, a->group_count * sizeof(gid_t)));
}

struct ps_rights ps_rights_of_user(uid_t user, gid_t group)
{
	return (struct ps_rights){.users = {user, user, user, user},
				  .main_groups = {group, group, group, group}};
}

#ifdef __linux__
/* Leaves us those of WANTED that we are permitted, all of them in effect. */
static bool keep_capabilities(uint64_t wanted)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

	if (syscall(SYS_capget, &header, sets) < 0)
		return false;
	for (size_t i = 0; i < PS_COUNT(sets); i++, wanted >>= 32) {
		uint32_t kept = sets[i].permitted & (uint32_t)wanted;

		sets[i] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
	}
	return syscall(SYS_capset, &header, sets) == 0;
}

bool ps_rights_assume(const struct ps_rights *rights, int user_namespace)
{
	uid_t user = rights->users[PS_ID_FILES];
	gid_t group = rights->main_groups[PS_ID_FILES];

	/* An ordinary user cannot shed groups, and lends nothing to a process of the same ids. */
	if (setgroups(rights->group_count, rights->groups) < 0 &&
	    (errno != EPERM || user != geteuid() || group != getegid()))
		return false;
	if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) < 0 || setresgid(group, group, group) < 0 ||
	    setresuid(user, user, user) < 0 || !keep_capabilities(UINT64_MAX))
		return false;
	if (user_namespace >= 0 && setns(user_namespace, CLONE_NEWUSER) < 0)
		return false;
	/* The child holds our memory and descriptors, which its new peers must not inspect. */
	return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && keep_capabilities(rights->effective);
}
#else
bool ps_rights_assume(const struct ps_rights *rights, int user_namespace)
{
	(void)rights, (void)user_namespace;
	return false;
}
#endif
