/* The reader of a meter's memory: it adds a sound image up, and takes any other in its stride. */
#include "unit.h"

#include "source/meter/image.h"
#include "meter/meter_format.h"
#include "model/rows.h"
#include "report/load.h"
#include "report/report.h"

#define NODES METER_LEAST_NODES
#define BASE 0x7000000
#define ROUNDS 4000

/* Where protocol 1 has its parts, for so few nodes. */
#define CLOCKS_AT_1 65536
#define NODES_AT_1 327680
#define NAMES_AT_1 393792

/* Protocol 2's slice is a fork's. */
#define SLICE_SIZE (4UL * METER_GRAIN)
#define BLOCK_AT(number) (METER_GRAIN + (number)*METER_BLOCK_SIZE)

struct image {
	struct ps_extent extent;
	char *start; /* of the slice */
	char *header, *clocks, *nodes, *names, *next_name;
};

static int make_image(void **state, uint32_t version, uint64_t start, uint64_t size)
{
	struct image *image = *state = ps_alloc(1, sizeof(*image));

	image->extent =
		(struct ps_extent){memfd_create("image", 0), version, 0, NODES, start, size};
	assert_int_equal(ftruncate(image->extent.fd, (off_t)(start + size)), 0);
	image->start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, image->extent.fd,
			    (off_t)start);
	assert_true(image->start != MAP_FAILED);
	return 0;
}

static int protocol_1(void **state)
{
	return make_image(state, 1, 0, ps_protocol_1_size(NODES));
}

static int protocol_2(void **state)
{
	return make_image(state, 2, SLICE_SIZE, SLICE_SIZE);
}

static int free_image(void **state)
{
	struct image *image = *state;

	munmap(image->start, image->extent.size);
	close(image->extent.fd);
	free(image);
	return 0;
}

/* Protocol 1 has only the number of a reason, and protocol 2 needs only its text. */
static uint32_t add_name(struct image *image, const char *name)
{
	const bool is_old = image->extent.version == 1;
	const struct meter_name head = {is_old ? 2U << METER_REASON_SHIFT
					       : 99U << METER_REASON_SHIFT | METER_HAS_REASON,
					7};
	char *at = image->next_name;
	uint32_t offset = (uint32_t)(at - (is_old ? image->names : image->start));

	memcpy(at, &head, sizeof(head));
	at = stpcpy(at + sizeof(head), name) + 1;
	at = stpcpy(stpcpy(at, "Package") + 1, "file") + 1;
	image->next_name = is_old ? at : stpcpy(at, "cold") + 1;
	return offset;
}

/* f calls g, which is running, and g calls f. As lookups, the same are hits and misses. */
static void add_counts(struct image *image, char *nodes, size_t size, uint32_t id, uint32_t step,
		       char *clock)
{
	const uint32_t f = add_name(image, "f"), g = add_name(image, "g\n");
	const struct meter_node records[] = {{METER_OTHER, METER_ROOT, {0}},
					     {f, METER_ROOT, {1, 0, 10}},
					     {g, id + step, {5, 4, 20}},
					     {f, id + 2 * step, {9, 9, 30}}};

	for (size_t i = 0; i < PS_COUNT(records); i++)
		memcpy(nodes + i * size, &records[i], sizeof(*records));
	*(struct meter_clock *)clock =
		(struct meter_clock){BASE + (uint64_t)(nodes + 2 * size - image->start), 900};
}

static void fill_1(struct image *image)
{
	image->header = image->start;
	image->clocks = image->start + CLOCKS_AT_1;
	image->nodes = memset(image->start + NODES_AT_1, 0, 256);
	image->names = image->start + NAMES_AT_1;
	image->next_name = image->names + 8;
	add_counts(image, image->nodes + 64, 32, 2, 1, image->clocks);
	memcpy(image->header,
	       (uint64_t[16]){[8] = 1, 6, (uint64_t)(image->next_name - image->names), BASE}, 128);
}

static char *add_block(struct image *image, size_t number, uint32_t kind, uint16_t record_size)
{
	char *block = memset(image->start + BLOCK_AT(number), 0, METER_BLOCK_SIZE);

	*(struct meter_block *)block = (struct meter_block){
		kind, sizeof(struct meter_block), record_size, BASE + BLOCK_AT(number), {0}};
	((struct meter_header *)image->header)->size = BLOCK_AT(number + 1);
	return block;
}

static void fill_2(struct image *image, enum ps_kind kind, uint16_t node_size)
{
	const size_t first = sizeof(struct meter_block);
	const uint8_t calls[] = {METER_MEANS_ENTRIES, METER_MEANS_RETURNS, METER_MEANS_TICKS};
	const uint8_t cache[] = {METER_MEANS_HITS, METER_MEANS_MISSES, METER_MEANS_CLEARS};

	image->header = image->start + METER_HEADER_AT;
	*(struct meter_header *)image->header = (struct meter_header){.magic = METER_MAGIC};
	image->nodes = add_block(image, 0, METER_NODES, node_size);
	image->names = add_block(image, 1, METER_NAMES, 0);
	image->clocks = add_block(image, 2, METER_CLOCKS, sizeof(struct meter_clock));
	image->next_name = image->names + first;
	memcpy(((struct meter_block *)image->nodes)->meanings,
	       kind == PS_KIND_CACHE ? cache : calls, sizeof(calls));
	add_counts(image, image->nodes + first, node_size, BLOCK_AT(0) + first, node_size,
		   image->clocks + first);
}

static void fill(struct image *image, enum ps_kind kind)
{
	if (image->extent.version == 1)
		fill_1(image);
	else
		fill_2(image, kind, sizeof(struct meter_node));
}

static void read_image(struct image *image, enum ps_kind kind, size_t budget, int times,
		       struct ps_recording *recording)
{
	const struct ps_image_reading reading = {.end = 1000, .ns_per_tick = 0.5};
	struct ps_merger merger = ps_merger_new(recording, budget);

	image->extent.flags = kind == PS_KIND_CACHE ? METER_CACHE : METER_CALLS | METER_TIMED;
	recording->kind = kind;
	recording->source = ps_strdup("meter");
	recording->target = ps_strdup("");
	while (times--)
		ps_image_read(&image->extent, &reading, &merger);
	ps_merger_free(&merger);
}

static void two_processes_add_up(void **state)
{
	PS_AUTO_RECORDING struct ps_recording calls = {0};
	PS_AUTO_RECORDING struct ps_recording cache = {0};

	fill(*state, PS_KIND_CALLS);
	read_image(*state, PS_KIND_CALLS, 1 << 20, 2, &calls);
	assert_int_equal(calls.lost.count, 0);
	assert_int_equal(calls.path_count, 3);

	PS_AUTO_ROWS struct ps_rows functions = ps_rows_main(&calls, PS_BY_NAME);

	assert_int_equal(functions.count, 2);
	assert_string_equal(functions.items[1].function->label, "Package::g\\x0a");
	assert_int_equal(functions.items[0].own[PS_CALLS], 20);
	assert_int_equal(functions.items[1].own[PS_SELF_NS], 120);
	assert_int_equal(functions.items[0].total[PS_SELF_NS], 160);

	fill(*state, PS_KIND_CACHE);
	read_image(*state, PS_KIND_CACHE, 1 << 20, 2, &cache);
	assert_int_equal(cache.lost.count, 0);
	assert_int_equal(cache.totals[PS_HITS], 30);

	PS_AUTO_ROWS struct ps_rows sites = ps_rows_main(&cache, PS_BY_NAME);

	assert_int_equal(sites.count, 2);
	assert_string_equal(sites.items[0].reasons.items[0].name, "cold");
	assert_int_equal(sites.items[0].reasons.items[0].count, 18);
	assert_int_equal(sites.items[0].classes.items[0].count, 38);
}

static void totals_outlast_any_budget(void **state)
{
	for (size_t budget = 0; budget < 600; budget += 7) {
		PS_AUTO_RECORDING struct ps_recording calls = {0};
		PS_AUTO_RECORDING struct ps_recording cache = {0};

		fill(*state, PS_KIND_CALLS);
		read_image(*state, PS_KIND_CALLS, budget, 2, &calls);
		assert_int_equal(calls.totals[PS_CALLS], 30);
		assert_int_equal(calls.lost.count, 1);
		fill(*state, PS_KIND_CACHE);
		read_image(*state, PS_KIND_CACHE, budget, 2, &cache);
		assert_int_equal(cache.totals[PS_HITS] + cache.totals[PS_MISSES], 56);
	}
}

static void what_a_later_meter_adds_is_passed_over(void **state)
{
	PS_AUTO_RECORDING struct ps_recording calls = {0};
	struct image *image = *state;
	const size_t first = sizeof(struct meter_block), size = sizeof(struct meter_node) + 16;

	fill_2(image, PS_KIND_CALLS, size);
	((struct meter_block *)image->nodes)->meanings[3] = 200;
	memset(image->nodes + first + 2 * size - 16, 0xff, 16);
	memset(add_block(image, 3, 77, 24) + first, 0xff, METER_BLOCK_SIZE - first);
	((struct meter_header *)image->header)->notes = 1 << 30;
	read_image(image, PS_KIND_CALLS, 1 << 20, 1, &calls);
	assert_int_equal(calls.lost.count + calls.notes.count, 0);
	assert_int_equal(calls.function_count, 2);
	assert_int_equal(calls.totals[PS_CALLS], 15);
	assert_int_equal(calls.totals[PS_SELF_NS], 80);
}

static void a_later_loss_is_still_a_loss(void **state)
{
	PS_AUTO_RECORDING struct ps_recording calls = {0};
	struct image *image = *state;

	fill(image, PS_KIND_CALLS);
	((struct meter_header *)image->header)->lost[METER_LOSSES - 1] = 3;
	((struct meter_header *)image->header)->notes = METER_JIT_STOOD_ASIDE;
	read_image(image, PS_KIND_CALLS, 1 << 20, 1, &calls);
	assert_int_equal(calls.lost.count, 1);
	assert_int_equal(calls.lost.items[0].count, 3);
	assert_string_equal(calls.notes.items[0].name, "jit_stood_aside");
}

static void time_stops_when_the_process_has_ended(void **state)
{
	PS_AUTO_RECORDING struct ps_recording calls = {0};
	struct image *image = *state;

	fill(image, PS_KIND_CALLS);
	((struct meter_header *)image->header)->started = 100;
	((struct meter_header *)image->header)->ended = 940;
	read_image(image, PS_KIND_CALLS, 1 << 20, 1, &calls);
	assert_int_equal(ps_value(&calls, 1, PS_SELF_NS), 30);
	assert_string_equal(calls.functions[2].name, PS_TOP_LEVEL);
	assert_int_equal(ps_value(&calls, 3, PS_SELF_NS), 420);
}

/* Small numbers and those at the edges find more than uniform ones do. */
static void scribble(void *start, size_t size)
{
	const uint64_t values[] = {random_below(8), random_below(64), UINT64_MAX - random_below(2),
				   1ULL << random_below(64), random_bits()};
	size_t width = (size_t)1 << random_below(4);
	uint64_t value = values[random_below(PS_COUNT(values))];

	memcpy((char *)start + random_below(size / width) * width, &value, width);
}

static void damage(struct image *image)
{
	for (size_t count = 1 + random_below(6); count--;) {
		size_t part = random_below(12);

		if (part == 0)
			scribble(image->header, 128);
		else if (part == 1)
			scribble(image->clocks, 48);
		else if (part < 5)
			scribble(image->names, 96);
		else
			scribble(image->nodes, 256);
	}
}

/* The loader checks all that the reports rely on: the tree's order, the indexes and the counts. */
static void any_image_gives_a_sound_recording(void **state)
{
	size_t damaged = 0;

	for (int round = 0; round < ROUNDS; round++) {
		PS_AUTO_RECORDING struct ps_recording recording = {0};
		PS_AUTO_RECORDING struct ps_recording loaded = {0};
		PS_AUTO_FREE char *text = NULL;
		enum ps_kind kind = round % 2 ? PS_KIND_CALLS : PS_KIND_CACHE;
		size_t size;
		FILE *out = open_memstream(&text, &size);

		fill(*state, kind);
		damage(*state);
		read_image(*state, kind, 1 << 20, 1, &recording);
		ps_write_json(out, &recording, &(struct ps_view){0});
		fclose(out);

		PS_AUTO_FREE char *fault = ps_recording_parse(text, size, &loaded);

		if (fault)
			fail_msg("round %d: %s\n%s", round, fault, text);
		if (kind == PS_KIND_CALLS)
			assert_int_equal(loaded.path_count, recording.path_count);
		assert_int_equal(loaded.totals[PS_HITS], recording.totals[PS_HITS]);
		assert_int_equal(loaded.totals[PS_CALLS], recording.totals[PS_CALLS]);
		damaged += strstr(text, "damaged_memory") != NULL;
	}
	assert_in_range(damaged, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

#define UNDER(protocol, test)                                                                      \
	{                                                                                          \
#test " in " #protocol, test, protocol, free_image, NULL                           \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		UNDER(protocol_1, two_processes_add_up),
		UNDER(protocol_2, two_processes_add_up),
		UNDER(protocol_2, totals_outlast_any_budget),
		UNDER(protocol_2, what_a_later_meter_adds_is_passed_over),
		UNDER(protocol_2, a_later_loss_is_still_a_loss),
		UNDER(protocol_2, time_stops_when_the_process_has_ended),
		UNDER(protocol_1, any_image_gives_a_sound_recording),
		UNDER(protocol_2, any_image_gives_a_sound_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
