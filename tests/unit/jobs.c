/* The readers of spans and of tallies take any memory in their stride; and patterns are globs. */
#include "unit.h"

#include <fnmatch.h>

#include "model/timeline.h"
#include "report/load.h"
#include "report/report.h"
#include "source/meter/image.h"

#define METER_APART __attribute__((unused)) static
#include "meter/meter_wishes.c" /* NOLINT(bugprone-suspicious-include) */

#define ROUNDS 1500
#define SLICE_SIZE (2UL * METER_GRAIN)
#define RECORDS_AT(block) (METER_GRAIN + (block)*METER_BLOCK_SIZE + sizeof(struct meter_block))

static char slice[SLICE_SIZE] __attribute__((aligned(8)));

static void *add_block(size_t number, enum meter_kind kind, size_t size, int first, int end)
{
	struct meter_block *block = (struct meter_block *)(slice + RECORDS_AT(number)) - 1;

	*block = (struct meter_block){kind, sizeof(*block), (uint16_t)size, 0, {0}};
	for (int meaning = first; meaning < end; meaning++)
		block->meanings[meaning - first] = (uint8_t)meaning;
	*(struct meter_header *)(slice + METER_HEADER_AT) = (struct meter_header){
		.magic = METER_MAGIC, .size = METER_GRAIN + (number + 1) * METER_BLOCK_SIZE};
	return block + 1;
}

/* As spans: work has taken 100 ns three times, and is running. As churn: it has raised twice. */
static void fill(void)
{
	static const char name[] = "\1\0\0\0\7\0\0\0work\0Shop\0shop.rb";
	const uint32_t names = RECORDS_AT(0), work = RECORDS_AT(1);
	const struct meter_node nodes[] = {{names, METER_ROOT, {0, 0, 100}},
					   {names, work, {100, 3, 300}}};
	const struct meter_call call = {.span = work,
					.tid = 9,
					.start_ns = 500,
					.wall_ns = 100,
					.cpu_ns = 60,
					.lock_ns = 10,
					.waits = {{510, 10}},
					.key = "/"};

	memset(slice, 0, sizeof(slice));
	memcpy(add_block(0, METER_NAMES, 0, 0, 0), name, sizeof(name));
	memcpy(add_block(1, METER_NODES, sizeof(*nodes), METER_MEANS_LINE, METER_MEANS_EVENTS),
	       nodes, sizeof(nodes));
	*(struct meter_tally *)add_block(2, METER_TALLIES, sizeof(struct meter_tally),
					 METER_MEANS_EVENTS, METER_MEANS_SAMPLES) =
		(struct meter_tally){names, work, {2, 50}};
	*(struct meter_call *)add_block(3, METER_SLOW_CALLS, sizeof(call), 0, 0) = call;
	*(struct meter_call *)add_block(4, METER_OPEN_CALLS, sizeof(call), 0, 0) =
		(struct meter_call){.span = work, .start_ns = 950};
}

static void read_slice(enum ps_kind kind, struct ps_recording *recording)
{
	const struct ps_span_options options = {
		.patterns = {"work"}, .count = 1, .keep = 5, .timeline = ps_timeline_new(5)};
	PS_CLEANUP(ps_spans_free) struct ps_spans spans = {.options = &options};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(recording, SIZE_MAX);
	PS_AUTO_CLOSE int fd = memfd_create("slice", 0);

	*recording = (struct ps_recording){kind, ps_strdup("meter"), ps_strdup(""), .rate = 99};
	assert_int_equal(write(fd, slice, sizeof(slice)), sizeof(slice));
	ps_image_read(&(struct ps_extent){fd, METER_VERSION,
					  kind == PS_KIND_CHURN ? METER_CHURN : METER_SPANS,
					  METER_LEAST_NODES, 0, SLICE_SIZE},
		      &(struct ps_image_reading){.now_ns = 1000, .spans = &spans}, &merger);
	ps_timeline_read(options.timeline, &(struct ps_recording){0}, &merger, false);
	ps_timeline_free(options.timeline);
}

static void a_sound_slice_adds_up(void **state)
{
	PS_AUTO_RECORDING struct ps_recording latency = {0};
	PS_AUTO_RECORDING struct ps_recording churn = {0};

	(void)state;
	fill();
	read_slice(PS_KIND_LATENCY, &latency);
	read_slice(PS_KIND_CHURN, &churn);
	assert_int_equal(latency.lost.count + churn.lost.count, 0);
	assert_int_equal(churn.totals[PS_EVENTS], 2);
	if (!latency.latency)
		abort();
	assert_int_equal(latency.latency->spans[0].running, 1);
	assert_int_equal(ps_span_percentile_ns(latency.latency->spans, 0.5), 100);
	assert_memory_equal(latency.latency->slowest[0].parts, ((uint64_t[]){60, 0, 10, 30}),
			    4 * sizeof(uint64_t));
}

static void any_slice_gives_a_sound_recording(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		PS_AUTO_RECORDING struct ps_recording recording = {0};
		PS_AUTO_RECORDING struct ps_recording loaded = {0};
		PS_AUTO_FREE char *text = NULL;
		size_t size;
		FILE *out = open_memstream(&text, &size);

		fill();
		for (size_t wounds = 1 + random_below(6); wounds--;)
			slice[RECORDS_AT(random_below(5)) + random_below(112) -
			      sizeof(struct meter_block)] = (char)random_bits();
		read_slice(round % 2 ? PS_KIND_LATENCY : PS_KIND_CHURN, &recording);
		ps_write_json(out, &recording, &(struct ps_view){0});
		fflush(out);

		PS_AUTO_FREE char *fault = ps_recording_parse(text, size, &loaded);

		if (fault)
			fail_msg("round %d: %s\n%s", round, fault, text);
		ps_write_text(out, &loaded, &(struct ps_view){0});
		fclose(out);
		assert_int_equal(loaded.totals[PS_EVENTS], recording.totals[PS_EVENTS]);
	}
}

static void patterns_match_as_the_c_library_has_it(void **state)
{
	size_t matches = 0;

	(void)state;
	for (int round = 0; round < 20 * ROUNDS; round++) {
		char pattern[8] = "", text[8] = "";

		for (size_t i = random_below(sizeof(pattern)); i--;)
			pattern[i] = "aAb#**"[random_below(6)];
		for (size_t i = random_below(sizeof(text)); i--;)
			text[i] = "aAb#"[random_below(4)];
		matches += (size_t)meter_fits(pattern, text);
		assert_int_equal(meter_fits(pattern, text),
				 fnmatch(pattern, text, FNM_CASEFOLD) == 0);
	}
	assert_in_range(matches, ROUNDS, 19 * ROUNDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sound_slice_adds_up),
		cmocka_unit_test(any_slice_gives_a_sound_recording),
		cmocka_unit_test(patterns_match_as_the_c_library_has_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
