#include "cli/periods.h"

#include <inttypes.h>

#include "report/rotation.h"

static bool varies(const char *pattern)
{
	return ps_rotation_has(pattern, 'n') || ps_rotation_has(pattern, 't');
}

int ps_periods_check_patterns(const struct ps_command *command,
			      const struct ps_reporting *reporting)
{
	for (size_t i = 0; i < reporting->output_count; i++) {
		const char *path = reporting->outputs[i].path, *fault = ps_rotation_fault(path);

		if (fault)
			return ps_usage_error(command, "-o %s %s", path, fault);
	}
	return 0;
}

static int check_name(const struct ps_command *command, const struct ps_periods *periods,
		      const struct ps_output *output)
{
	const char *path = output->path;

	if (!varies(path) && periods->keep != 1 && !output->format->accumulates)
		return ps_usage_error(
			command,
			"each period would overwrite %s: put %%n or %%t in its name, or "
			"add --keep-files 1",
			path);
	if (periods->every_ns < 1000000000 && varies(path) && !ps_rotation_has(path, 'n'))
		return ps_usage_error(command, "%%t tells only seconds apart: put %%n in %s", path);
	return 0;
}

int ps_periods_settle(const struct ps_command *command, struct ps_periods *periods,
		      struct ps_reporting *reporting)
{
	size_t files = 0;

	periods->reporting = reporting;
	periods->trace = ps_random() | 1;
	if (periods->keep && !periods->every_ns)
		return ps_usage_error(command, "--keep-files needs --every");
	for (size_t i = 0; i < reporting->output_count; i++) {
		const struct ps_output *output = &reporting->outputs[i];

		if (periods->every_ns && output->format->accumulates)
			reporting->view.series = &periods->series;
		if (!ps_output_is_file(output))
			continue;
		files++;
		if (!periods->every_ns)
			continue;
		if (check_name(command, periods, output))
			return PS_EXIT_USAGE;

		uint64_t last = ps_rotation_last_number(output->path);

		periods->number = last > periods->number ? last : periods->number;
	}
	if (!files && (periods->keep || periods->courier.command))
		return ps_usage_error(command, "%s needs -o FILE",
				      periods->keep ? "--keep-files" : "--after");
	return 0;
}

static int write_output(struct ps_periods *periods, struct ps_output output)
{
	const struct ps_recording *recording = &periods->pending;
	const char *pattern = output.path;
	bool is_file = ps_output_is_file(&output);
	PS_AUTO_FREE char *name =
		is_file ? ps_rotation_name(pattern, recording->period, recording->started) : NULL;

	output.path = is_file ? name : pattern;
	if (ps_outputs_write(&output, 1, recording, &periods->reporting->view) < 0)
		return -1;
	if (is_file && periods->keep && varies(pattern))
		ps_rotation_trim(pattern, periods->keep, name);
	periods->failed |= is_file && ps_courier_send(&periods->courier, name) < 0;
	return 0;
}

static void *write_pending(void *context)
{
	struct ps_periods *periods = context;
	struct ps_reporting *reporting = periods->reporting;
	struct ps_recording *recording = &periods->pending;
	bool is_whole = true;

	ps_recording_note(recording, "unwritten_periods", periods->unwritten);
	if (reporting->view.series)
		ps_series_add(&periods->series, recording);
	for (size_t i = 0; i < reporting->output_count; i++)
		is_whole &= write_output(periods, reporting->outputs[i]) == 0;
	if (!is_whole)
		ps_say("period %" PRIu64 " is missing there; the trace goes on", recording->period);
	periods->unwritten = is_whole ? 0 : periods->unwritten + 1;
	periods->failed |= !is_whole;
	/* The notes are much the same each time. */
	if (recording->lost.count || !periods->has_warned)
		ps_reporting_warn(reporting, recording);
	periods->has_warned = true;
	ps_recording_free(recording);
	return NULL;
}

bool ps_periods_are_ready(struct ps_periods *periods)
{
	periods->is_writing = periods->is_writing && pthread_tryjoin_np(periods->writer, NULL) != 0;
	return !periods->is_writing;
}

static void await_writer(struct ps_periods *periods)
{
	if (periods->is_writing)
		pthread_join(periods->writer, NULL);
	periods->is_writing = false;
}

/* A slow disk must not keep the sampler from its ticks, nor a held process waiting. */
void ps_periods_write(struct ps_periods *periods, struct ps_recording *recording)
{
	await_writer(periods);
	periods->pending = *recording;
	periods->pending.trace = periods->trace;
	periods->pending.period = ++periods->number;
	*recording = (struct ps_recording){0};
	periods->is_writing = pthread_create(&periods->writer, NULL, write_pending, periods) == 0;
	if (!periods->is_writing)
		write_pending(periods);
}

int ps_periods_finish(struct ps_periods *periods)
{
	await_writer(periods);
	ps_series_free(&periods->series);
	return ps_courier_finish(&periods->courier) < 0 || periods->failed ? -1 : 0;
}
