#include "util/util.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

static void *or_exit(void *memory)
{
	if (!memory) {
		fputs("probesmith: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *ps_alloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size));
}

char *ps_strdup(const char *text)
{
	return or_exit(strdup(text));
}

char *ps_format(const char *format, ...)
{
	char *text;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_exit(text);
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *ps_grow(void *array, size_t count, size_t size)
{
	if ((count & (count - 1)) == 0)
		array = or_exit(realloc(array, (count ? 2 * count : 1) * size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void ps_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(array, count, size, compare);
}

const char *ps_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *ps_dirname(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return ps_strdup(".");
	return ps_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *ps_descriptor_path(int fd)
{
	PS_AUTO_FREE char *link = ps_format("/proc/self/fd/%d", fd);
	char path[4096] = "";

	return readlink(link, path, sizeof(path) - 1) > 0 ? ps_strdup(path) : NULL;
}

bool ps_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ps_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	char *end;

	if (*text < '0' || *text > '9')
		return false;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return !errno && !*end && *number >= least && *number <= most;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t ps_now_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t ps_own_cpu_ns(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t ps_random(void)
{
	uint64_t bits;

	return getentropy(&bits, sizeof(bits)) == 0 ? bits : ps_now_ns();
}
