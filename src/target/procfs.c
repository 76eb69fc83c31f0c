#include "util/util.h"
#include "target/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

char *ps_process_path(pid_t pid, const char *name)
{
	return pid ? ps_format("/proc/%d/%s", (int)pid, name) : ps_format("/proc/self/%s", name);
}

int ps_process_open(pid_t pid, const char *name, int flags)
{
	PS_AUTO_FREE char *path = ps_process_path(pid, name);

	return open(path, flags | O_CLOEXEC);
}

ino_t ps_process_namespace(pid_t pid, const char *kind)
{
	PS_AUTO_FREE char *name = ps_format("ns/%s", kind);
	PS_AUTO_FREE char *path = ps_process_path(pid, name);
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

static void parse_status(const char *line, struct ps_process_status *status)
{
	const char *colon = strchr(line, ':');
	char *rest = NULL;
	long number = colon ? strtol(colon + 1, &rest, 10) : 0;

	if (ps_starts_with(line, "State:\tZ"))
		status->zombie = true;
	else if (ps_starts_with(line, "Tgid:"))
		status->leader = (pid_t)number;
	else if (ps_starts_with(line, "PPid:"))
		status->parent = (pid_t)number;
	else if (rest && (ps_starts_with(line, "Uid:") || ps_starts_with(line, "Gid:")))
		status->has_mixed_ids |= strtol(rest, NULL, 10) != number;
	else if (ps_starts_with(line, "Seccomp:")) /* all that there is before Linux 5.9 */
		status->seccomp_filters = number != 0;
	else if (ps_starts_with(line, "Seccomp_filters:") && number)
		status->seccomp_filters = (unsigned)number;
}

bool ps_process_status(pid_t pid, struct ps_process_status *status)
{
	PS_AUTO_FREE char *path = ps_process_path(pid, "status");
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	char line[256];

	*status = (struct ps_process_status){0};
	while (file && fgets(line, sizeof(line), file))
		parse_status(line, status);
	return status->leader != 0;
}

char *ps_process_variable(pid_t pid, const char *name)
{
	PS_AUTO_FREE char *path = ps_process_path(pid, "environ");
	PS_AUTO_FCLOSE FILE *file = fopen(path, "re");
	PS_AUTO_FREE char *entry = NULL;
	size_t capacity = 0;

	while (file && getdelim(&entry, &capacity, '\0', file) > 0)
		if (ps_starts_with(entry, name) && entry[strlen(name)] == '=')
			return ps_strdup(entry + strlen(name) + 1);
	return NULL;
}

size_t ps_list_pids(const char *directory, pid_t **pids)
{
	DIR *listing = opendir(directory);
	size_t count = 0;
	uint64_t pid;

	*pids = NULL;
	if (!listing)
		return 0;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (ps_parse_number(entry->d_name, 1, INT32_MAX, &pid))
			*PS_APPEND(*pids, count) = (pid_t)pid;
	closedir(listing);
	return count;
}
