#include "util/util.h"
#include "target/vantages.h"

#include <string.h>
#include <sys/stat.h>

#include "target/process.h"

#define MAX_DIRECTORIES 8

/* Moves the working directory of LATER to KNOWN, unless that has it already or is full. */
static void merge(struct ps_vantage *known, struct ps_vantage *later)
{
	if (!later->directory_count || known->directory_count == MAX_DIRECTORIES)
		return;
	for (size_t i = 0; i < known->directory_count; i++)
		if (strcmp(known->directories[i].name, later->directories[0].name) == 0)
			return;
	*PS_APPEND(known->directories, known->directory_count) = later->directories[0];
	later->directory_count = 0;
}

/* A zombie has no root any more, but shows whether it changed its rights. */
static bool has_known_rights(const struct ps_vantages *set, pid_t pid)
{
	PS_CLEANUP(ps_rights_free) struct ps_rights rights;
	bool readable = ps_rights_read(pid, &rights);

	for (size_t i = 0; readable && i < set->count; i++)
		if (ps_rights_equal(&rights, &set->items[i]->rights))
			return true;
	return false;
}

void ps_vantages_note(struct ps_vantages *set, pid_t pid)
{
	PS_AUTO_VANTAGE struct ps_vantage *vantage = ps_vantage_of(pid);

	if (!vantage) {
		set->missed |= !has_known_rights(set, pid);
		return;
	}
	for (size_t i = 0; i < set->count; i++) {
		struct ps_vantage *known = set->items[i];

		if (strcmp(known->place, vantage->place) == 0 &&
		    ps_rights_equal(&known->rights, &vantage->rights)) {
			merge(known, vantage);
			return;
		}
	}
	if (set->count == PS_MAX_VANTAGES) {
		set->overflowed = true;
		return;
	}
	set->items[set->count++] = vantage;
	vantage = NULL;
}

void ps_vantages_note_all(struct ps_vantages *set, const struct ps_elf *file)
{
	PS_AUTO_FREE pid_t *pids = NULL;
	size_t count = ps_list_running(file, &pids);

	set->strangers = true;
	for (size_t i = 0; i < count; i++)
		ps_vantages_note(set, pids[i]);
}

static bool opens_same(const struct ps_vantage *vantage, const char *path, int wanted)
{
	PS_AUTO_CLOSE int fd = ps_vantage_open(vantage, path);
	struct stat a, b;

	return fstat(fd, &a) == 0 && fstat(wanted, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* Where it is not known who a process was in the end, the user with the fewest rights stands in. */
static bool all_can_open(const struct ps_vantages *set, const struct ps_vantage *opener,
			 const char *path, int fd)
{
	for (size_t i = 0; i < set->count; i++) {
		struct ps_vantage stranger = *set->items[i];
		bool in_doubt = set->strangers ||
				(set->missed && stranger.rights.permitted & PS_CAP_SETUID);

		stranger.rights = ps_rights_of_user(PS_NOBODY, PS_NOBODY);
		stranger.users = -1;
		if ((set->items[i] != opener && !opens_same(set->items[i], path, fd)) ||
		    (in_doubt && !opens_same(&stranger, path, fd)))
			return false;
	}
	return true;
}

static int open_for_all(const struct ps_vantages *set, const struct ps_vantage *opener,
			const char *path)
{
	int fd = ps_vantage_open(opener, path);

	if (fd < 0 || all_can_open(set, opener, path, fd))
		return fd;
	close(fd);
	return -1;
}

int ps_vantages_open(const struct ps_vantages *set, const char *path)
{
	int fd = -1;

	if (!set->count || set->overflowed)
		return -1;
	if (*path == '/')
		return open_for_all(set, set->items[0], path);
	for (size_t i = 0; i < set->count; i++) {
		const struct ps_vantage *vantage = set->items[i];

		for (size_t j = 0; fd < 0 && j < vantage->directory_count; j++) {
			PS_AUTO_FREE char *absolute =
				ps_format("%s/%s", vantage->directories[j].name, path);

			fd = open_for_all(set, vantage, absolute);
		}
	}
	return fd;
}

void ps_vantages_free(struct ps_vantages *set)
{
	for (size_t i = 0; i < set->count; i++)
		ps_vantage_free(set->items[i]);
	*set = (struct ps_vantages){0};
}
