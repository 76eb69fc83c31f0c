#include "model/code.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "util/text.h"

#define MAX_QUOTES 200
#define MAX_FILE_SIZE (4 << 20)
#define MAX_QUOTE_LENGTH 300

/* The traced program chose this path, and root is about to read it. */
static FILE *open_public_file(int directory, const char *path)
{
	struct stat status;

	if (fstatat(directory, path, &status, 0) < 0 || !S_ISREG(status.st_mode) ||
	    !(status.st_mode & S_IROTH) || status.st_size == 0 || status.st_size > MAX_FILE_SIZE)
		return NULL;

	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

/* The path may mean another file here than it did to the program, so the line must name the call.
 */
static char *quote(const struct ps_cache_site *site, int directory, const char *path)
{
	PS_AUTO_FCLOSE FILE *file = site->line > 0 ? open_public_file(directory, path) : NULL;
	PS_AUTO_FREE char *line = NULL;
	size_t capacity = 0, length = strlen(site->method);

	for (int64_t number = 0; file && number < site->line; number++)
		if (getline(&line, &capacity, file) < 0)
			return NULL;
	if (!line)
		return NULL;
	if (site->method[0] == '[')
		length = 1;
	else if (length > 2 && site->method[length - 1] == '=')
		length--;
	if (!memmem(line, strlen(line), site->method, length))
		return NULL;

	char *start = line + strspn(line, " \t");

	length = strcspn(start, "\r\n");
	start[length < MAX_QUOTE_LENGTH ? length : MAX_QUOTE_LENGTH] = '\0';
	for (char *tab = start; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return ps_escape(start);
}

void ps_recording_quote_code(struct ps_recording *recording, struct ps_whereabouts program)
{
	for (size_t i = 0, tried = 0; i < recording->site_count && tried < MAX_QUOTES; i++) {
		struct ps_cache_site *site = &recording->sites[i];
		size_t slashes = strspn(site->file, "/");

		if (!site->misses)
			continue;
		site->code = quote(site, slashes ? program.root : program.directory,
				   site->file + slashes);
		if (!site->code)
			site->code = quote(site, AT_FDCWD, site->file);
		tried++;
	}
}
