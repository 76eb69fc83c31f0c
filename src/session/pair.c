#include "session/pair.h"

#include "model/timeline.h"

struct pair {
	struct ps_source source;
	struct ps_source *meter, *sampler;
	struct ps_source_options options;
	const struct ps_source_host *session;
	struct ps_source_host host; /* for the two */
	bool said_unsampled;
};

#define PAIR(source) ((struct pair *)(source))
#define BOTH(source, operation, ...)                                                               \
	(ps_meter_source.operation(PAIR(source)->meter, __VA_ARGS__),                              \
	 ps_sampler_source.operation(PAIR(source)->sampler, __VA_ARGS__))

static void say_unsampled(struct pair *pair, const char *why)
{
	if (why && !pair->said_unsampled)
		ps_say("%s; its calls are timed, but have no stacks", why);
	pair->said_unsampled = true;
}

static bool admit(void *context, struct ps_source *source, pid_t pid)
{
	const struct ps_source_host *session = PAIR(context)->session;

	(void)source;
	return session->admit(session->context, context, pid);
}

static void give_up(void *context, struct ps_source *source, pid_t pid, const char *why)
{
	struct pair *pair = context;

	if (source == pair->meter)
		pair->session->give_up(pair->session->context, context, pid, why);
	else
		say_unsampled(pair, why);
}

static bool serves(struct ps_source *source, const struct ps_subject *subject, char **why)
{
	return ps_meter_source.serves(PAIR(source)->meter, subject, why);
}

static enum ps_attach attach(struct ps_source *source, const struct ps_subject *subject,
			     const struct ps_arrival *arrival, char **why)
{
	struct pair *pair = PAIR(source);
	PS_AUTO_FREE char *unsampled = NULL;
	enum ps_attach result = ps_meter_source.attach(pair->meter, subject, arrival, why);

	if (result != PS_ATTACH_REFUSED &&
	    ps_sampler_source.attach(pair->sampler, subject, arrival, &unsampled) ==
		    PS_ATTACH_REFUSED)
		say_unsampled(pair, unsampled);
	return result;
}

static void execed(struct ps_source *source, pid_t pid, bool by_other_thread)
{
	BOTH(source, execed, pid, by_other_thread);
}

static void detach(struct ps_source *source, pid_t pid)
{
	BOTH(source, detach, pid);
}

static int start(struct ps_source *source, const pid_t *pids, size_t count)
{
	struct pair *pair = PAIR(source);

	/* The session has learned these since its sources were opened. */
	pair->host.is_told = pair->session->is_told;
	pair->host.sees_all = pair->session->sees_all;
	if (ps_meter_source.start(pair->meter, pids, count) < 0)
		return -1;
	return ps_sampler_source.start(pair->sampler, pids, count);
}

static void stop(struct ps_source *source)
{
	ps_meter_source.stop(PAIR(source)->meter);
	ps_sampler_source.stop(PAIR(source)->sampler);
}

static bool poll_both(struct ps_source *source)
{
	struct pair *pair = PAIR(source);
	bool backlog = ps_meter_source.poll(pair->meter);

	source->is_busy = pair->meter->is_busy;
	return ps_sampler_source.poll(pair->sampler) || backlog;
}

/* The meter goes first, since it offers the calls that the sampler then gives stacks to. */
static void read_both(struct ps_source *source, struct ps_merger *merger)
{
	BOTH(source, read, merger);
}

static void take_both(struct ps_source *source, struct ps_merger *merger)
{
	BOTH(source, take, merger);
}

static void close_pair(struct ps_source *source)
{
	struct pair *pair = PAIR(source);

	if (pair->meter)
		ps_meter_source.close(pair->meter);
	ps_sampler_source.close(pair->sampler);
	ps_timeline_free(pair->options.spans.timeline);
	free(pair);
}

static struct ps_source *open_pair(const struct ps_source_options *options,
				   const struct ps_source_host *session)
{
	struct pair *pair = ps_alloc(1, sizeof(*pair));

	*pair = (struct pair){.source.type = &ps_paired_source,
			      .options = *options,
			      .session = session,
			      .host = {session->epoll, .context = pair, admit, give_up}};
	pair->options.spans.timeline = ps_timeline_new(options->spans.keep);
	pair->sampler = ps_sampler_source.open(&pair->options, &pair->host);
	pair->meter = ps_meter_source.open(&pair->options, &pair->host);
	if (!pair->meter) {
		close_pair(&pair->source);
		return NULL;
	}
	pair->source.variable = pair->meter->variable;
	return &pair->source;
}

const struct ps_source_type ps_paired_source = {
	.name = "meter",
	.title = "the meter",
	.starts_early = true,
	.open = open_pair,
	.close = close_pair,
	.serves = serves,
	.attach = attach,
	.execed = execed,
	.detach = detach,
	.start = start,
	.stop = stop,
	.poll = poll_both,
	.read = read_both,
	.take = take_both,
};
