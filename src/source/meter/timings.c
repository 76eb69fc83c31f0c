/* The histograms of one process's spans, and its calls that are open or slow. */
#include "source/meter/records.h"

#include <string.h>
#include <sys/param.h>

#include "model/timeline.h"
#include "util/text.h"

_Static_assert(PS_WAITS == METER_WAITS, "a call has the meter's waits");

/* Longer than any call, and short enough to add to a time. */
#define MAX_NS (1ULL << 60)

static void add_bucket(struct image *image, const struct node *node)
{
	const size_t position = ps_index_find(&image->paths, node->parent);
	const uint64_t *counts = node->counts;

	if (position == PS_NOWHERE || counts[METER_MEANS_LINE] >= PS_BUCKETS ||
	    counts[METER_MEANS_SPAN_CALLS] > MAX_COUNT || counts[METER_MEANS_SPAN_NS] > MAX_NS) {
		image->copy.damaged += position != PS_NOWHERE || !image->reading->goes_on;
		return;
	}

	struct ps_span *span = &image->merger->recording->latency->spans[position];

	ps_span_count(span, counts[METER_MEANS_LINE], counts[METER_MEANS_SPAN_CALLS]);
	span->total_ns += counts[METER_MEANS_SPAN_NS];
}

/* Here the image's paths are positions among the spans. */
void ps_image_add_span(struct image *image, const struct node *node)
{
	PS_CLEANUP(ps_image_free_name) struct name name = {0};
	struct ps_recording *recording = image->merger->recording;
	const bool is_span = node->counts[METER_MEANS_LINE] != METER_NEAR_NAME;

	if (node->parent != METER_ROOT) {
		add_bucket(image, node);
		return;
	}
	if (node->name == METER_OTHER || (!is_span && image->reading->goes_on))
		return;
	if (!ps_image_name(image, node->name, &name)) {
		image->copy.damaged++;
		return;
	}

	const struct ps_function function = ps_image_describe(image, &name);

	ps_spans_see(image->reading->spans, &function, is_span);
	if (!is_span)
		return;

	const size_t position = ps_latency_span(recording, &function);
	struct ps_span *span = &recording->latency->spans[position];

	span->max_ns = MAX(span->max_ns, MIN(node->counts[METER_MEANS_SPAN_NS], MAX_NS));
	recording->latency->keep = image->reading->spans->options->keep;
	ps_index_add(&image->paths, node->id, position);
}

/* The slice was copied twice. A record is whole if it was the same, and at rest, both times. */
static bool take_call(const struct ps_copy *copy, const char *bytes, struct meter_call *call)
{
	const size_t at = (size_t)(bytes - copy->node_bytes);
	uint64_t later = 1;

	memcpy(call, bytes, sizeof(*call));
	if (at + sizeof(later) <= copy->name_bytes)
		memcpy(&later, copy->names + at, sizeof(later));
	call->key[METER_KEY_SIZE - 1] = '\0';
	return call->span && call->serial % 2 == 0 && call->serial == later;
}

static void add_call(struct image *image, const struct meter_call *call, uint64_t open_at_ns)
{
	const struct ps_image_reading *reading = image->reading;
	const struct ps_span_options *options = reading->spans->options;
	const size_t position = ps_index_find(&image->paths, call->span);
	PS_AUTO_FREE char *key = *call->key ? ps_escape(call->key) : NULL;

	if (position == PS_NOWHERE || call->start_ns > MAX_NS || call->wall_ns > MAX_NS ||
	    (open_at_ns && call->start_ns > open_at_ns))
		return;

	struct ps_span *span = &image->merger->recording->latency->spans[position];
	struct ps_timed_call timed = {
		.span = &span->function,
		.key = key,
		.pid = reading->pid,
		.own_tid = (pid_t)(call->tid & INT32_MAX),
		.fiber = call->fiber,
		.start_ns = call->start_ns,
		.wall_ns = open_at_ns ? open_at_ns - call->start_ns : call->wall_ns,
		.cpu_ns = open_at_ns ? UINT64_MAX : call->cpu_ns,
		.gc_ns = call->gc_ns,
		.lock_ns = call->lock_ns,
		.is_running = open_at_ns,
		.goes_on = open_at_ns && reading->goes_on,
	};

	for (size_t i = 0; i < PS_WAITS; i++)
		timed.waits[i] =
			(struct ps_wait){call->waits[i].start_ns, call->waits[i].length_ns};
	span->running += timed.is_running;
	if (timed.wall_ns >= options->least_ns && !(timed.goes_on && reading->only_ended))
		ps_timeline_offer(options->timeline, &timed);
}

static void add_rows(struct image *image, const struct ps_records *rows, size_t count,
		     uint64_t open_at_ns)
{
	struct meter_call call;

	for (; count--; rows++)
		for (size_t i = 0; i < rows->count; i++)
			if (take_call(&image->copy, rows->start + i * rows->size, &call))
				add_call(image, &call, open_at_ns);
}

void ps_image_add_calls(struct image *image)
{
	add_rows(image, image->copy.slow_calls, image->copy.slow_rows, 0);
	add_rows(image, image->copy.open_calls, image->copy.open_rows, image->reading->now_ns);
}
