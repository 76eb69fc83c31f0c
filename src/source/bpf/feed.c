#include "source/bpf/feed.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "target/elf/arguments.h"
#include "util/text.h"

#define BATCH 4096
#define MAX_TEXT_BYTES (64U << 20)
#define TEXT_OVERHEAD 64

struct ps_feed {
	struct ps_control *control;
	struct ring_buffer *ring;
	ps_flow_record_fn *on_flow;
	void *context;
	uint32_t site_count, budget;
	struct text {
		char *bytes;
		bool missing;
	} * texts;
	size_t text_count, text_bytes;
	struct ps_index index;
	uint64_t cut, missing;
};

/* Takes BYTES over. A program can make up names without end, so there is a limit. */
static struct text *keep_text(struct ps_feed *feed, uint64_t id, char *bytes)
{
	if (feed->text_bytes > MAX_TEXT_BYTES) {
		free(bytes);
		return NULL;
	}

	struct text *text = PS_APPEND(feed->texts, feed->text_count);

	text->bytes = bytes;
	feed->text_bytes += strlen(bytes) + TEXT_OVERHEAD;
	ps_index_add(&feed->index, id, feed->text_count - 1);
	return text;
}

static void take_text(struct ps_feed *feed, const struct ps_text_record *record)
{
	size_t known = ps_index_find(&feed->index, record->id);

	if (known != PS_NOWHERE && !feed->texts[known].missing)
		return;

	PS_AUTO_FREE char *escaped = ps_escape((const char *)record->words);
	char *bytes = ps_format("%s%s", escaped, record->cut ? "..." : "");

	feed->cut += record->cut;
	if (known == PS_NOWHERE) {
		keep_text(feed, record->id, bytes);
	} else {
		free(feed->texts[known].bytes);
		feed->texts[known] = (struct text){.bytes = bytes};
		feed->missing--;
	}
}

/* libbpf would go on for as long as the target keeps the ring from running empty. */
static int take_record(void *context, void *record, size_t size)
{
	struct ps_feed *feed = context;

	(void)size;
	if (*(const uint32_t *)record == PS_RECORD_TEXT)
		take_text(feed, record);
	else
		feed->on_flow(record, feed->context);
	return --feed->budget ? 0 : -EAGAIN;
}

struct ps_feed *ps_feed_new(struct ps_control *control, const struct bpf_map *ring,
			    ps_flow_record_fn *on_flow, void *context)
{
	struct ps_feed *feed = ps_alloc(1, sizeof(*feed));

	*feed = (struct ps_feed){.control = control, .on_flow = on_flow, .context = context};
	feed->ring = ring_buffer__new(bpf_map__fd(ring), take_record, feed, NULL);
	if (!feed->ring) {
		ps_say("cannot map the kernel's ring buffer: %s", strerror(errno));
		free(feed);
		return NULL;
	}
	control->seed = ps_random();
	keep_text(feed, PS_TEXT_EMPTY, ps_strdup(""));
	keep_text(feed, PS_TEXT_UNREADABLE, ps_strdup("(unreadable)"));
	return feed;
}

void ps_feed_free(struct ps_feed *feed)
{
	if (!feed)
		return;
	for (size_t i = 0; i < feed->text_count; i++)
		free(feed->texts[i].bytes);
	free(feed->texts);
	ps_index_free(&feed->index);
	ring_buffer__free(feed->ring);
	free(feed);
}

int ps_feed_plan(struct ps_feed *feed, const struct ps_interpreter *interpreter, const char *probe,
		 uint32_t role, struct ps_plan *plan)
{
	const struct ps_elf *file = interpreter->file;
	uint32_t needed = role & PS_ROLE_NO_CALL		      ? 0
			  : role & (PS_ROLE_NO_DEPTH | PS_ROLE_CLEAR) ? 4
								      : 6;

	for (size_t i = 0; i < interpreter->sites.count; i++) {
		const struct ps_site *site = &interpreter->sites.items[i];
		struct ps_site_spec spec = {.role = role};

		if (strcmp(site->name, probe) != 0)
			continue;
		if (feed->site_count == PS_MAX_SITES)
			return ps_fail(
				"%s brings the probe sites past the limit of %d: trace fewer "
				"interpreters at once",
				file->path, PS_MAX_SITES);
		if (!ps_arguments_parse(site->arguments, file->header.e_machine, &spec) ||
		    spec.count < needed)
			return ps_fail("cannot read the arguments of %s in %s (%s): build it again "
				       "with `probesmith build`",
				       probe, file->path, site->arguments);
		feed->control->sites[feed->site_count] = spec;
		*PS_APPEND(plan->probes, plan->count) = (struct ps_uprobe){
			site->offset, site->semaphore_offset, feed->site_count++};
	}
	return 0;
}

int ps_feed_fd(const struct ps_feed *feed)
{
	return ring_buffer__epoll_fd(feed->ring);
}

bool ps_feed_drain(struct ps_feed *feed)
{
	feed->budget = BATCH;
	return ring_buffer__consume(feed->ring) == -EAGAIN;
}

const char *ps_feed_text(struct ps_feed *feed, uint64_t id)
{
	size_t known = ps_index_find(&feed->index, id);

	if (known != PS_NOWHERE)
		return feed->texts[known].bytes;

	struct text *text = keep_text(feed, id, ps_format("(lost name %016" PRIx64 ")", id));

	feed->missing++;
	if (!text)
		return "(lost name)";
	text->missing = true;
	return text->bytes;
}

/* As intern() in programs/probe.bpf.h would. */
uint64_t ps_feed_intern(struct ps_feed *feed, const char *text)
{
	struct ps_text_record record = {.cut = strlen(text) > PS_TEXT_LIMIT};
	size_t length = strnlen(text, PS_TEXT_LIMIT);

	if (!length)
		return PS_TEXT_EMPTY;
	memcpy(record.words, text, length);
	record.id = feed->control->seed + record.cut;
	for (size_t i = 0; i <= length / 8; i++)
		record.id = ps_mix(record.id, record.words[i]);
	take_text(feed, &record);
	return record.id;
}

void ps_feed_name(struct ps_feed *feed, const struct ps_name *name, struct ps_function *function)
{
	*function = (struct ps_function){
		.line = (int32_t)name->line,
		.language = name->flags & PS_NAME_RUBY ? PS_IN_RUBY : PS_IN_PERL,
		.native = name->flags & PS_NAME_NATIVE,
		.singleton = name->flags & PS_NAME_SINGLETON,
	};
	function->name = (char *)ps_feed_text(feed, name->name);
	function->package = (char *)ps_feed_text(feed, name->package);
	function->file = (char *)ps_feed_text(feed, name->file);
}

void ps_feed_losses(const struct ps_feed *feed, struct ps_recording *recording)
{
	static const char *const causes[PS_DROPS] = {
		[PS_DROP_EVENT] = "dropped_events",
		[PS_DROP_TABLE] = "table_full",
		[PS_DROP_PATH] = "call_paths",
		[PS_DROP_RETURN] = "missed_returns",
		[PS_DROP_UNREADABLE] = "unreadable_arguments",
	};

	for (size_t i = 0; i < PS_DROPS; i++)
		ps_recording_lose(recording, causes[i], feed->control->drops[i]);
	ps_recording_lose(recording, "cut_names", feed->cut);
	ps_recording_lose(recording, "lost_names", feed->missing);
}

void ps_table_each(const struct bpf_map *table, ps_entry_fn *visit, void *context,
		   struct ps_recording *recording)
{
	const uint32_t room = 256;
	size_t key_size = bpf_map__key_size(table), value_size = bpf_map__value_size(table);
	PS_AUTO_FREE char *keys = ps_alloc(room, key_size);
	PS_AUTO_FREE char *values = ps_alloc(room, value_size);
	uint32_t position = 0;
	int error = 0;

	while (!error) {
		uint32_t count = room;

		error = bpf_map_lookup_batch(bpf_map__fd(table), &position, &position, keys, values,
					     &count, NULL);
		if (error && error != -ENOENT) {
			ps_recording_lose(recording, "unread_tables", 1);
			return;
		}
		for (size_t i = 0; i < count; i++)
			visit(keys + i * key_size, values + i * value_size, context);
	}
}
