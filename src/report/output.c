#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <zlib.h>

bool ps_output_is_standard(const struct ps_output *output)
{
	return !output->path || strcmp(output->path, "-") == 0;
}

/* A device, a pipe or another name for a descriptor must not be replaced. */
static bool is_written_in_place(const char *path)
{
	struct stat status;

	return ps_starts_with(path, "/dev/std") || ps_starts_with(path, "/dev/fd/") ||
	       ps_starts_with(path, "/proc/") ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool ps_output_is_file(const struct ps_output *output)
{
	return !ps_output_is_standard(output) && !is_written_in_place(output->path);
}

bool ps_output_is_gzipped(const struct ps_output *output)
{
	const char *dot = output->path ? strrchr(output->path, '.') : NULL;

	return dot && strcasecmp(dot, ".gz") == 0 && !output->format->binary;
}

static int cannot_write(const struct ps_output *output)
{
	if (ps_output_is_standard(output))
		return ps_fail("cannot write the report: %s", strerror(errno));
	return ps_fail("cannot write %s: %s; %sgive -o another path", output->path, strerror(errno),
		       errno == ENOSPC || errno == EDQUOT ? "make room, or " : "");
}

static int open_temporary(struct ps_output *output)
{
	struct stat old;
	bool exists = stat(output->path, &old) == 0;
	mode_t mask = umask(0);

	umask(mask);
	if (exists ? access(output->path, W_OK) < 0 : errno != ENOENT || !*output->path)
		return -1;
	if (exists && S_ISDIR(old.st_mode)) {
		errno = EISDIR;
		return -1;
	}
	output->destination = exists ? realpath(output->path, NULL) : ps_strdup(output->path);
	if (!output->destination)
		return -1;

	PS_AUTO_FREE char *directory = ps_dirname(output->destination);
	PS_AUTO_FREE char *name = ps_format("%s/.probesmith.XXXXXX", directory);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0)
		return -1;
	output->temporary = ps_strdup(name);
	/* Only root can keep another's ownership. Anyone else keeps the report private instead. */
	if (!exists || fchown(fd, old.st_uid, old.st_gid) == 0)
		fchmod(fd, exists ? old.st_mode & 0777 : 0666 & ~mask);
	return fd;
}

/* Even standard error gets a stream of its own, for the sake of a buffer. */
int ps_output_open(struct ps_output *output)
{
	int fd;

	if (ps_output_is_standard(output))
		fd = fcntl(output->fd, F_DUPFD_CLOEXEC, 3);
	else if (is_written_in_place(output->path))
		fd = open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	else
		fd = open_temporary(output);
	output->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->stream) {
		setvbuf(output->stream, NULL, _IOFBF, BUFSIZ);
		return 0;
	}
	cannot_write(output);
	ps_output_discard(output);
	return -1;
}

int ps_output_check(struct ps_output *output)
{
	if (ps_output_is_standard(output))
		return 0;
	if (is_written_in_place(output->path))
		return access(output->path, W_OK) < 0 ? cannot_write(output) : 0;

	int result = ps_output_open(output);

	ps_output_discard(output);
	return result;
}

void ps_output_discard(struct ps_output *output)
{
	if (output->stream)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->destination);
	output->stream = NULL;
	output->temporary = output->destination = NULL;
}

int ps_output_commit(struct ps_output *output)
{
	bool written = fflush(output->stream) == 0 && !ferror(output->stream);

	if (written && output->temporary) {
		written = fsync(fileno(output->stream)) == 0 &&
			  rename(output->temporary, output->destination) == 0;
		if (written) {
			free(output->temporary);
			output->temporary = NULL;
		}
	}

	/* A reader that has gone, such as head, has had what it wanted. */
	int result = written || errno == EPIPE ? 0 : cannot_write(output);

	ps_output_discard(output);
	return result;
}

static bool write_gzipped(const struct ps_output *output, const struct ps_recording *recording,
			  const struct ps_view *view)
{
	PS_AUTO_FREE char *text = NULL;
	size_t size;
	FILE *plain = open_memstream(&text, &size);

	if (!plain)
		return false;
	ps_write(plain, output->format, recording, view);

	bool is_whole = !ferror(plain);
	gzFile file = fclose(plain) == 0 && is_whole
			      ? gzdopen(fcntl(fileno(output->stream), F_DUPFD_CLOEXEC, 3), "w")
			      : NULL;

	is_whole = file && gzfwrite(text, 1, size, file) == size;
	return gzclose(file) == Z_OK && is_whole;
}

int ps_outputs_write(struct ps_output *outputs, size_t count, const struct ps_recording *recording,
		     const struct ps_view *view)
{
	int result = 0;

	for (struct ps_output *output = outputs; output < outputs + count; output++) {
		if (ps_output_open(output) < 0) {
			result = -1;
			continue;
		}
		if (!ps_output_is_gzipped(output)) {
			ps_write(output->stream, output->format, recording, view);
		} else if (!write_gzipped(output, recording, view)) {
			result = cannot_write(output);
			ps_output_discard(output);
			continue;
		}
		if (ps_output_commit(output) < 0)
			result = -1;
	}
	return result;
}
