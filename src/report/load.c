#include "report/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "report/read.h"

char *ps_recording_parse(const char *text, size_t size, struct ps_recording *recording)
{
	PS_CLEANUP(ps_scan_free) struct ps_scan scan = {.at = text, text + size, size};

	return ps_recording_read(&scan, recording);
}

/* zlib passes on what is not compressed as it is. */
int ps_recording_load(const char *path, struct ps_recording *recording)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	PS_CLEANUP(ps_scan_free) struct ps_scan scan = {.file = fd < 0 ? NULL : gzdopen(fd, "r")};
	struct stat status;

	if (!scan.file || fstat(fd, &status) < 0)
		return ps_fail("cannot read %s: %s", path, strerror(errno));
	if (status.st_size > (off_t)PS_MAX_RECORDING_MB << 20)
		return ps_fail("%s is past the limit of %d MB: record with a smaller --table-size",
			       path, PS_MAX_RECORDING_MB);

	PS_AUTO_FREE char *fault = ps_recording_read(&scan, recording);

	if (scan.error)
		return ps_fail("cannot read %s: %s", path, strerror(scan.error));
	return fault ? ps_fail("%s %s", path, fault) : 0;
}
