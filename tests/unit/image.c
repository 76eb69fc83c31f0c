/* The reader of a meter's memory: it adds a sound image up, and takes any other in its stride. */
#include "unit.h"

#include "source/meter/image.h"
#include "meter/meter_format.h"
#include "model/tree.h"
#include "report/load.h"
#include "report/report.h"

#define NODES METER_LEAST_NODES
#define BASE 0x7000000
#define ROUNDS 4000

struct image {
	int fd;
	struct meter_header *header;
	struct meter_clock *clocks;
	struct meter_node *nodes;
	char *names;
};

static int make_image(void **state)
{
	static struct image image;

	image.fd = memfd_create("image", 0);
	assert_int_equal(ftruncate(image.fd, METER_SIZE(NODES)), 0);

	char *memory =
		mmap(NULL, METER_SIZE(NODES), PROT_READ | PROT_WRITE, MAP_SHARED, image.fd, 0);

	assert_true(memory != MAP_FAILED);
	image.header = (void *)memory;
	image.clocks = (void *)(memory + METER_CLOCKS_AT);
	image.nodes = (void *)(memory + METER_NODES_AT(NODES));
	image.names = memory + METER_NAMES_AT(NODES);
	*state = &image;
	return 0;
}

static uint32_t add_name(struct image *image, uint32_t flags, const char *name)
{
	uint32_t offset = (uint32_t)image->header->name_bytes;
	char *at = image->names + offset;

	memcpy(at, &(struct meter_name){flags, 7}, sizeof(struct meter_name));
	at = stpcpy(at + sizeof(struct meter_name), name) + 1;
	at = stpcpy(stpcpy(at, "Package") + 1, "file") + 1;
	image->header->name_bytes = (uint64_t)(at - image->names);
	return offset;
}

/* f calls g, which is running, and g calls f. As lookups, the same are hits and misses. */
static void fill(struct image *image)
{
	const uint32_t cold = 2U << METER_REASON_SHIFT;

	*image->header = (struct meter_header){
		.clocks = 1, .nodes = 6, .name_bytes = METER_FIRST_NAME, .base = BASE};

	uint32_t f = add_name(image, cold, "f"), g = add_name(image, cold, "g\n");

	memset(image->nodes, 0, 8 * sizeof(*image->nodes));
	image->nodes[2] = (struct meter_node){METER_OTHER, METER_ROOT, {0}};
	image->nodes[3] = (struct meter_node){f, METER_ROOT, {1, 0, 10}};
	image->nodes[4] = (struct meter_node){g, 3, {5, 4, 20}};
	image->nodes[5] = (struct meter_node){f, 4, {9, 9, 30}};
	image->clocks[0] = (struct meter_clock){
		.node = BASE + METER_NODES_AT(NODES) + 4 * sizeof(struct meter_node), .since = 900};
}

static void read_image(const struct image *image, enum ps_kind kind, size_t budget, int times,
		       struct ps_recording *recording)
{
	const struct ps_image_reading reading = {
		.flags = kind == PS_KIND_CACHE ? METER_CACHE : METER_CALLS | METER_TIMED,
		.nodes = NODES,
		.end = 1000,
		.ns_per_tick = 0.5,
	};
	struct ps_merger merger = ps_merger_new(recording, budget);

	recording->kind = kind;
	recording->source = ps_strdup("meter");
	recording->target = ps_strdup("");
	while (times--)
		ps_image_read(image->fd, &reading, &merger);
	ps_merger_free(&merger);
	ps_tree_sum(recording);
}

static void two_processes_add_up(void **state)
{
	PS_AUTO_RECORDING struct ps_recording calls = {0};
	PS_AUTO_RECORDING struct ps_recording cache = {0};

	fill(*state);
	read_image(*state, PS_KIND_CALLS, 1 << 20, 2, &calls);
	assert_int_equal(calls.lost.count, 0);
	assert_int_equal(calls.function_count, 2);
	assert_int_equal(calls.path_count, 3);
	assert_string_equal(calls.functions[1].label, "Package::g\\x0a");
	assert_int_equal(calls.functions[0].own[PS_CALLS], 20);
	assert_int_equal(calls.functions[1].own[PS_SELF_NS], 120);
	assert_int_equal(calls.functions[0].total_ns, 160);

	read_image(*state, PS_KIND_CACHE, 1 << 20, 2, &cache);
	assert_int_equal(cache.lost.count, 0);
	assert_int_equal(cache.site_count, 2);
	assert_int_equal(cache.hits, 30);
	assert_string_equal(cache.sites[0].reasons.items[0].name, "cold");
	assert_int_equal(cache.sites[0].reasons.items[0].count, 18);
	assert_int_equal(cache.sites[0].classes.items[0].count, 38);
}

static void totals_outlast_any_budget(void **state)
{
	fill(*state);
	for (size_t budget = 0; budget < 600; budget += 7) {
		PS_AUTO_RECORDING struct ps_recording calls = {0};
		PS_AUTO_RECORDING struct ps_recording cache = {0};
		uint64_t sum = 0;

		read_image(*state, PS_KIND_CALLS, budget, 2, &calls);
		for (size_t i = 0; i < calls.function_count; i++)
			sum += calls.functions[i].own[PS_CALLS];
		assert_int_equal(sum, 30);
		assert_int_equal(calls.lost.count, 1);
		read_image(*state, PS_KIND_CACHE, budget, 2, &cache);
		assert_int_equal(cache.hits + cache.misses, 56);
	}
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
			scribble(image->header, sizeof(*image->header));
		else if (part == 1)
			scribble(image->clocks, 2 * sizeof(uint64_t));
		else if (part < 5)
			scribble(image->names, 64);
		else
			scribble(image->nodes, 8 * sizeof(*image->nodes));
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
		size_t size;
		FILE *out = open_memstream(&text, &size);

		fill(*state);
		damage(*state);
		read_image(*state, round % 2 ? PS_KIND_CALLS : PS_KIND_CACHE, 1 << 20, 1,
			   &recording);
		ps_write_json(out, &recording, NULL);
		fclose(out);

		PS_AUTO_FREE char *fault = ps_recording_parse(text, size, &loaded);

		if (fault)
			fail_msg("round %d: %s\n%s", round, fault, text);
		assert_int_equal(loaded.path_count, recording.path_count);
		assert_int_equal(loaded.site_count, recording.site_count);
		damaged += strstr(text, "damaged_memory") != NULL;
	}
	assert_in_range(damaged, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_processes_add_up),
		cmocka_unit_test(totals_outlast_any_budget),
		cmocka_unit_test(any_image_gives_a_sound_recording),
	};

	return cmocka_run_group_tests(tests, make_image, NULL);
}
