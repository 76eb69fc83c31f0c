#include "report/rotation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "model/kind.h"

#define DIGITS "0123456789"
#define NUMBER_WIDTH 6
#define TIME_SHAPE "00000000T000000Z"

struct file {
	char *path;
	uint64_t number;
	struct timespec changed;
};

const char *ps_rotation_fault(const char *pattern)
{
	for (const char *at = pattern; (at = strchr(at, '%')); at += 2) {
		if (at < ps_basename(pattern))
			return "has % in a directory: %n and %t are for the file's own name";
		if (!at[1] || !strchr("nt%", at[1]))
			return "has a % that is not %n, %t or %%";
	}
	return NULL;
}

bool ps_rotation_has(const char *pattern, char letter)
{
	for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
		if (at[1] == letter)
			return true;
	return false;
}

static char *expand(const char *pattern, uint64_t number, time_t started)
{
	char *name = ps_alloc(strlen(pattern) + 1, 16), *end = name;
	struct tm utc;

	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || *++at == '%')
			*end++ = *at;
		else if (*at == 'n')
			end += snprintf(end, 32, "%0*" PRIu64, NUMBER_WIDTH, number);
		else
			end += strftime(end, 32, "%Y%m%dT%H%M%SZ", gmtime_r(&started, &utc));
	}
	return name;
}

char *ps_rotation_name(const char *pattern, uint64_t number, int64_t started)
{
	char *name = expand(pattern, number, started);

	while (ps_rotation_has(pattern, 't') && access(name, F_OK) == 0) {
		free(name);
		name = expand(pattern, number, ++started);
	}
	return name;
}

/* Strict, since what fits may be removed. */
static bool fits(const char *pattern, const char *name, uint64_t *number)
{
	for (; *pattern; pattern++) {
		if (*pattern != '%' || *++pattern == '%') {
			if (*name++ != *pattern)
				return false;
		} else if (*pattern == 'n') {
			size_t digits = strspn(name, DIGITS);
			char copy[19] = "";

			/* Digits may follow it in the pattern. */
			if (digits > NUMBER_WIDTH && strspn(pattern + 1, DIGITS "%"))
				digits = NUMBER_WIDTH;
			if (digits < NUMBER_WIDTH || digits >= sizeof(copy) ||
			    (digits > NUMBER_WIDTH && *name == '0'))
				return false;
			*number = strtoull(memcpy(copy, name, digits), NULL, 10);
			name += digits;
		} else {
			for (const char *shape = TIME_SHAPE; *shape; shape++, name++)
				if (*shape == '0' ? *name < '0' || *name > '9' : *name != *shape)
					return false;
		}
	}
	return !*name;
}

static size_t list_files(const char *pattern, struct file **files)
{
	PS_AUTO_FREE char *folder = ps_dirname(pattern);
	DIR *directory = opendir(folder);
	size_t count = 0;

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		uint64_t number = 0;
		struct stat status;

		if (fits(ps_basename(pattern), entry->d_name, &number) &&
		    fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISREG(status.st_mode))
			*PS_APPEND(*files, count) = (struct file){
				ps_format("%s/%s", folder, entry->d_name), number, status.st_mtim};
	}
	if (directory)
		closedir(directory);
	return count;
}

uint64_t ps_rotation_last_number(const char *pattern)
{
	PS_AUTO_FREE struct file *files = NULL;
	uint64_t last = 0;

	for (size_t i = list_files(pattern, &files); i--;) {
		last = files[i].number > last ? files[i].number : last;
		free(files[i].path);
	}
	return last;
}

static int newest_first(const void *left_item, const void *right_item)
{
	const struct file *left = left_item, *right = right_item;
	int order = PS_COMPARE(right->number, left->number);

	if (!order)
		order = PS_COMPARE(right->changed.tv_sec, left->changed.tv_sec);
	return order ? order : strcmp(right->path, left->path);
}

void ps_rotation_trim(const char *pattern, size_t keep, const char *newest)
{
	PS_AUTO_FREE struct file *files = NULL;
	size_t count = list_files(pattern, &files), kept = 1;

	ps_sort(files, count, sizeof(*files), newest_first);
	for (size_t i = 0; i < count; i++) {
		if (strcmp(ps_basename(files[i].path), ps_basename(newest)) != 0 &&
		    kept++ >= keep && unlink(files[i].path) < 0 && errno != ENOENT)
			ps_say("cannot remove %s, as --keep-files asks: %s", files[i].path,
			       strerror(errno));
		free(files[i].path);
	}
}
