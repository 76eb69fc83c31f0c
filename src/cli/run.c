#include "cli/run.h"

#include <string.h>
#include <sys/ioctl.h>

#include "report/flow.h"

#define REFRESH_NS 1000000000
#define CLEAR_SCREEN "\033[H\033[J"
#define NO_WRAPPING "\033[?7l"
#define WRAPPING "\033[?7h"

struct run {
	struct ps_reporting *reporting;
	struct ps_periods *periods;
	struct ps_flow_writer writers[PS_MAX_OUTPUTS];
	bool live, drawn;
	uint64_t next_refresh_ns;
	uint64_t duration_ns, began_ns, next_cut_ns; /* the last is counted from the second */
};

/* A command owns the terminal that it shares with us. */
static bool wants_live_view(const struct ps_session_options *options,
			    const struct ps_reporting *reporting)
{
	const char *terminal = getenv("TERM");

	if (options->command || !terminal || strcmp(terminal, "dumb") == 0 ||
	    !isatty(STDOUT_FILENO))
		return false;
	for (size_t i = 0; i < reporting->output_count; i++)
		if (ps_output_is_standard(&reporting->outputs[i]))
			return reporting->outputs[i].format == ps_text_format;
	return false;
}

/* As much of the report as fits the screen, in one write. */
static void draw(const struct ps_recording *recording, struct ps_view view)
{
	struct winsize window = {0};
	PS_AUTO_FREE char *text = NULL;
	size_t size, length = 0;
	FILE *page = open_memstream(&text, &size);

	if (!page)
		return;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || window.ws_row < 4)
		window.ws_row = 24;
	if (!view.top || view.top > window.ws_row - 3U)
		view.top = window.ws_row - 3U;
	ps_write(page, ps_text_format, recording, &view);
	fclose(page);
	for (int rows = window.ws_row - 1; length < size && rows; length++)
		rows -= text[length] == '\n';
	dprintf(STDOUT_FILENO, CLEAR_SCREEN NO_WRAPPING "%.*s" WRAPPING, (int)length, text);
}

static bool refresh(struct ps_session *session, void *context)
{
	struct run *run = context;
	uint64_t now = ps_now_ns();

	if (!run->live || now < run->next_refresh_ns)
		return true;

	PS_AUTO_RECORDING struct ps_recording recording = {0};

	ps_session_read(session, &recording);
	draw(&recording, run->reporting->view);
	run->drawn = true;
	/* A very large tree is redrawn less often. */
	run->next_refresh_ns = now + REFRESH_NS + 4 * (ps_now_ns() - now);
	return true;
}

static int summarize(struct ps_session *session, struct run *run)
{
	struct ps_reporting *reporting = run->reporting;
	PS_AUTO_RECORDING struct ps_recording recording = {0};

	if (ps_session_run(session, refresh, run) < 0)
		return -1;
	ps_session_read(session, &recording);
	if (run->drawn)
		dprintf(STDOUT_FILENO, CLEAR_SCREEN);
	if (ps_outputs_write(reporting->outputs, reporting->output_count, &recording,
			     &reporting->view) < 0) {
		/* The run may be hard to repeat. */
		ps_write_text(stderr, &recording, &reporting->view);
		return -1;
	}
	ps_reporting_warn(reporting, &recording);
	for (size_t i = 0; i < reporting->output_count; i++)
		if (ps_output_is_file(&reporting->outputs[i]) &&
		    ps_courier_send(&run->periods->courier, reporting->outputs[i].path) < 0)
			return -1;
	return 0;
}

static void cut(struct ps_session *session, struct run *run)
{
	struct ps_recording period = {0};

	ps_session_cut(session, &period);
	ps_periods_write(run->periods, &period);
}

/* The periods keep to their timetable, however late one was. The last ends with the trace. */
static bool cut_if_due(struct ps_session *session, void *context)
{
	struct run *run = context;
	uint64_t now = ps_now_ns(), every = run->periods->every_ns;

	if (!run->began_ns)
		run->began_ns = now;
	now -= run->began_ns;
	if (now < run->next_cut_ns || (run->duration_ns && run->next_cut_ns >= run->duration_ns) ||
	    !ps_periods_are_ready(run->periods))
		return true;
	cut(session, run);
	run->next_cut_ns = ((ps_now_ns() - run->began_ns) / every + 1) * every;
	return true;
}

static int summarize_periods(struct ps_session *session, struct run *run)
{
	run->next_cut_ns = run->periods->every_ns;
	if (ps_session_run(session, cut_if_due, run) < 0)
		return -1;
	cut(session, run);
	return 0;
}

static void write_step(const struct ps_step *step, void *context)
{
	struct run *run = context;

	if (ps_view_matches(&run->reporting->view, step->function.label, step->function.file))
		for (size_t i = 0; i < run->reporting->output_count; i++)
			ps_flow_step(&run->writers[i], step);
}

static bool flush_steps(struct ps_session *session, void *context)
{
	struct run *run = context;

	(void)session;
	for (size_t i = 0; i < run->reporting->output_count; i++)
		if (fflush(run->writers[i].out) != 0 || ferror(run->writers[i].out))
			return false;
	return true;
}

static int stream(struct ps_session *session, struct run *run)
{
	struct ps_output *outputs = run->reporting->outputs;
	size_t count = run->reporting->output_count;
	PS_AUTO_RECORDING struct ps_recording heading = {0};
	PS_AUTO_RECORDING struct ps_recording outcome = {0};
	int result = 0;

	ps_session_describe(session, &heading);
	for (size_t i = 0; i < count; i++) {
		if (ps_output_open(&outputs[i]) < 0)
			return -1;
		run->writers[i].out = outputs[i].stream;
		run->writers[i].json = outputs[i].format == ps_json_format;
		ps_flow_begin(&run->writers[i], &heading);
	}
	if (ps_session_run(session, flush_steps, run) < 0)
		return -1;
	ps_session_read(session, &outcome);
	for (size_t i = 0; i < count; i++) {
		ps_flow_end(&run->writers[i], &outcome);
		if (ps_output_commit(&outputs[i]) < 0)
			result = -1;
	}
	ps_reporting_warn(run->reporting, &outcome);
	return result;
}

int ps_run_trace(struct ps_session_options *options, struct ps_reporting *reporting,
		 struct ps_periods *periods)
{
	struct run run = {reporting, periods, .live = wants_live_view(options, reporting),
			  .duration_ns = options->duration_ns};

	if (ps_courier_start(&periods->courier, options->command) < 0)
		return EXIT_FAILURE;
	options->source.on_step = write_step;
	options->source.step_context = &run;

	struct ps_session *session = ps_session_open(options);

	options->source.step_context = NULL;
	if (!session)
		return EXIT_FAILURE;
	run.next_refresh_ns = ps_now_ns() + REFRESH_NS;

	int result = options->source.kind == PS_KIND_FLOW ? stream(session, &run)
		     : periods->every_ns		  ? summarize_periods(session, &run)
							  : summarize(session, &run);

	if (ps_periods_finish(periods) < 0)
		result = -1;
	for (size_t i = 0; i < reporting->output_count; i++)
		ps_output_discard(&reporting->outputs[i]);

	int status = ps_session_close(session);

	return status == 0 && result < 0 ? EXIT_FAILURE : status;
}
