/* Where a report goes. A file appears whole, or what was there before stays. */
#pragma once

#include "report/report.h"

struct ps_output {
	const char *path; /* NULL or "-" for the descriptor below */
	int fd;
	const struct ps_format *format;
	FILE *stream;
	char *temporary, *destination; /* NULL if the stream is written in place */
};

bool ps_output_is_standard(const struct ps_output *output);

/* And not a stream, a device or a pipe. */
bool ps_output_is_file(const struct ps_output *output);

/* Its name ends in .gz, and its format is not compressed in itself. */
bool ps_output_is_gzipped(const struct ps_output *output);

/* Finds out, before any work is done, whether the file can be written. */
int ps_output_check(struct ps_output *output);

int ps_output_open(struct ps_output *output);
int ps_output_commit(struct ps_output *output);
void ps_output_discard(struct ps_output *output);

/* Writes every output that it can. */
int ps_outputs_write(struct ps_output *outputs, size_t count, const struct ps_recording *recording,
		     const struct ps_view *view);
