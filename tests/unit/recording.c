#include "unit.h"

#include "model/merge.h"
#include "model/period.h"
#include "report/load.h"
#include "report/report.h"
#include "util/text.h"

static char *random_name(void)
{
	static const char alphabet[] = "ab<\"\\;\n\xc3\xa9\xff";
	char bytes[6] = {0};

	for (size_t i = random_below(sizeof(bytes)); i--;)
		bytes[i] = alphabet[random_below(sizeof(alphabet) - 1)];
	return ps_escape(bytes);
}

static void add_random_calls(struct ps_merger *merger)
{
	const char *labels[PS_LABELS] = {
		[PS_PROCESS] = "7", [PS_THREAD] = merger->recording->target};
	bool sampled = ps_kinds[merger->recording->kind].is_sampled;
	size_t functions[4];

	for (size_t i = 0; i < PS_COUNT(functions); i++) {
		PS_AUTO_FREE char *name = random_name();
		struct ps_function function = {.name = name, .package = name, .file = name};

		function.language = random_below(3);
		function.singleton = random_below(2);
		functions[i] = ps_merge_function(merger, &function);
	}
	for (size_t paths = random_below(20); paths--;) {
		size_t parent = random_below(merger->recording->path_count + 1) - 1;
		uint64_t values[PS_METRICS] = {0};

		for (size_t metric = 0; metric < PS_METRICS; metric++)
			if (ps_metrics[metric].kept & PS_BIT(merger->recording->kind))
				values[metric] = random_bits() >> (10 + random_below(54));
		ps_merge_sample(merger, parent, functions[random_below(PS_COUNT(functions))],
				sampled ? (int64_t)random_below(3) : 0,
				sampled && random_below(2) ? labels : NULL, values);
	}
}

static void add_random_lookups(struct ps_merger *merger)
{
	PS_AUTO_FREE char *one = random_name();
	PS_AUTO_FREE char *other = random_name();
	const char *names[] = {one, other, NULL};
	struct ps_recording *recording = merger->recording;

	for (size_t events = random_below(12); events--;) {
		enum ps_metric metric =
			(enum ps_metric[]){PS_HITS, PS_MISSES, PS_INVALIDATIONS}[random_below(3)];
		struct ps_event event = {names[random_below(3)], one,
					 .labels[PS_CLASS] = names[random_below(2)]};

		event.values[metric] = 1 + random_below(1000);
		event.values[PS_LOOKUPS] = event.values[PS_HITS] + event.values[PS_MISSES];
		event.labels[PS_REASON] = metric == PS_MISSES ? names[random_below(3)] : NULL;

		size_t site = ps_merge_event(merger, &event);

		if (site != PS_NOWHERE && !recording->functions[site].code && random_below(2))
			recording->functions[site].code = random_name();
	}
}

static void make_random(struct ps_recording *recording, enum ps_kind kind)
{
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(recording, SIZE_MAX);

	recording->kind = kind;
	recording->source = random_name();
	recording->target = random_name();
	recording->rate = ps_kinds[kind].is_sampled ? 99 : 0;
	recording->hits_unknown = kind == PS_KIND_CACHE && random_below(2);
	ps_recording_lose(recording, recording->target, random_below(2));
	ps_recording_note(recording, recording->source, random_below(2));
	for (size_t i = random_below(3); i--;)
		ps_recording_add_silent_thread(recording, 1, i, 7, recording->source,
					       recording->target, 3);
	(kind == PS_KIND_CACHE ? add_random_lookups : add_random_calls)(&merger);
}

static char *written(ps_writer_fn *write, const struct ps_recording *recording,
		     const struct ps_recording *base)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	write(out, recording, &(struct ps_view){.base = base});
	fclose(out);
	return text;
}

static void totals_count_each_path_once_in_any_order(void **state)
{
	(void)state;
	for (int round = 0; round < 2000; round++) {
		PS_AUTO_RECORDING struct ps_recording recording = {0};

		make_random(&recording, PS_KIND_CALLS);

		PS_AUTO_ROWS struct ps_rows rows =
			ps_rows_main(&recording, PS_BY_TOTAL + PS_SELF_NS);
		const struct ps_path *paths = recording.paths;

		assert_int_equal(rows.count, recording.function_count);
		for (size_t i = 0; i < rows.count; i++) {
			size_t function = (size_t)(rows.items[i].function - recording.functions);
			uint64_t total = 0;

			for (size_t path = 0; path < recording.path_count; path++) {
				size_t at = path;

				while (at != PS_NOWHERE && paths[at].function != function)
					at = paths[at].parent;
				total += at == PS_NOWHERE ? 0
							  : ps_value(&recording, path, PS_SELF_NS);
			}
			assert_int_equal(rows.items[i].total[PS_SELF_NS], total);
			assert_true(!i || rows.items[i - 1].total[PS_SELF_NS] >= total);
		}
	}
}

static void lines_and_labels_make_rows_of_their_own(void **state)
{
	PS_AUTO_RECORDING struct ps_recording recording = {0};
	PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&recording, SIZE_MAX);
	size_t function = ps_merge_function(
		&merger, &(struct ps_function){.name = "f", .package = "", .file = "a"});

	(void)state;
	for (uint64_t i = 0; i < 6; i++)
		ps_merge_sample(&merger, PS_NOWHERE, function, 10 + (int64_t)i % 3,
				(const char *[PS_LABELS]){[PS_THREAD] = i % 2 ? "odd" : "even"},
				(uint64_t[PS_METRICS]){[PS_CALLS] = i});

	PS_AUTO_ROWS struct ps_rows lines =
		ps_rows_make(&recording, PS_PER_FUNCTION | PS_PER_LINE, 0, PS_BY_DEFAULT);
	PS_AUTO_ROWS struct ps_rows threads =
		ps_rows_make(&recording, PS_BIT(PS_THREAD), 0, PS_BY_DEFAULT);

	assert_int_equal(lines.count, 3);
	assert_int_equal(lines.items[0].line, 12);
	assert_int_equal(lines.items[0].own[PS_CALLS], 2 + 5);
	assert_int_equal(threads.count, 2);
	assert_string_equal(threads.items[0].labels[PS_THREAD], "odd");
	assert_int_equal(threads.items[0].own[PS_CALLS], 1 + 3 + 5);
}

static void subtraction_undoes_a_merge(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		PS_AUTO_RECORDING struct ps_recording kept = {0};
		PS_AUTO_RECORDING struct ps_recording passing = {0};
		PS_AUTO_RECORDING struct ps_recording sum = {0};
		PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&sum, SIZE_MAX);

		make_random(&kept, random_below(PS_KIND_FLOW));
		make_random(&passing, kept.kind);
		ps_forget_levels(&passing);
		ps_merge_recording(&merger, &kept);
		ps_merge_recording(&merger, &passing);
		for (size_t metric = 0; metric < PS_METRICS; metric++)
			assert_int_equal(sum.totals[metric],
					 kept.totals[metric] + passing.totals[metric]);
		ps_subtract_recording(&merger, &passing);
		assert_memory_equal(sum.totals, kept.totals, sizeof(sum.totals));
		assert_int_equal(sum.lost.count, kept.lost.count);
		for (size_t path = 0; path < sum.path_count; path++)
			for (size_t metric = 0; metric < PS_METRICS; metric++)
				assert_int_equal(
					ps_value(&sum, path, metric),
					path < kept.path_count ? ps_value(&kept, path, metric) : 0);
	}
}

/* The time of a running call may be read too high, and then be lower at the next reading. */
static void periods_add_up_though_readings_dip(void **state)
{
	(void)state;
	for (int round = 0; round < 300; round++) {
		PS_AUTO_RECORDING struct ps_recording last = {0};
		uint64_t truth = 0, ended = 0, sum = 0;

		for (int left = 8; left--;) {
			PS_AUTO_RECORDING struct ps_recording period = {0};
			PS_AUTO_RECORDING struct ps_recording taken = {0};
			struct ps_recording now = {0};
			PS_AUTO_MERGER struct ps_merger live = ps_merger_new(&now, SIZE_MAX);
			PS_AUTO_MERGER struct ps_merger gone = ps_merger_new(&taken, SIZE_MAX);
			uint64_t values[PS_METRICS] = {[PS_LIVE] = 7}, finished[PS_METRICS] = {0};

			truth += left ? random_below(50) : 100;
			values[PS_SELF_NS] = truth + (left ? random_below(100) : 0);
			ended += finished[PS_SELF_NS] = random_below(10);
			ps_recording_count(&now, ps_merge_root(&live, "runs"), values);
			ps_recording_count(&taken, ps_merge_root(&gone, "ended"), finished);
			ps_recording_lose(&now, "attach_gaps", 1);
			ps_recording_lose(&now, "upstream_provider", 1);
			ps_period_cut(&period, &taken, &now, &last);
			assert_in_range(ps_value(&period, 0, PS_SELF_NS), 0, 200);
			assert_int_equal(period.totals[PS_LIVE], 7);
			assert_int_equal(ps_tally_get(&period.lost, "attach_gaps"), left == 7);
			assert_int_equal(ps_tally_get(&period.lost, "upstream_provider"), 1);
			sum += ps_value(&period, 0, PS_SELF_NS) + ps_value(&period, 1, PS_SELF_NS);
		}
		assert_int_equal(sum, truth + ended);
	}
}

static void hits_are_counted_once_though_their_row_gets_a_reason(void **state)
{
	PS_AUTO_RECORDING struct ps_recording last = {0};

	(void)state;
	for (uint64_t misses = 0; misses < 3; misses++) {
		PS_AUTO_RECORDING struct ps_recording period = {.kind = PS_KIND_CACHE};
		struct ps_recording now = {.kind = PS_KIND_CACHE};
		PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&now, SIZE_MAX);
		struct ps_event event = {"area", "app.rb", 3, .labels[PS_CLASS] = "A"};

		event.labels[PS_REASON] = misses ? "cold" : NULL;
		event.values[PS_HITS] = 10 * (misses + 1);
		event.values[PS_MISSES] = misses;
		ps_merge_event(&merger, &event);
		ps_period_cut(&period, &(struct ps_recording){0}, &now, &last);

		PS_AUTO_ROWS struct ps_rows sites = ps_rows_main(&period, PS_BY_NAME);

		assert_int_equal(period.totals[PS_HITS], 10);
		assert_int_equal(sites.items[0].own[PS_HITS], 10);
	}
}

static void a_budget_loses_places_and_no_values(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		PS_AUTO_RECORDING struct ps_recording whole = {0};
		PS_AUTO_RECORDING struct ps_recording part = {0};
		size_t budget = random_below(2000);
		PS_AUTO_MERGER struct ps_merger merger = ps_merger_new(&part, budget);

		make_random(&whole, random_below(PS_KIND_FLOW));
		ps_merge_recording(&merger, &whole);

		PS_AUTO_ROWS struct ps_rows before = ps_rows_make(&whole, 0, 0, PS_BY_NAME);
		PS_AUTO_ROWS struct ps_rows after = ps_rows_make(&part, 0, 0, PS_BY_NAME);

		assert_int_equal(after.count, before.count);
		if (before.count)
			assert_memory_equal(after.items->own, before.items->own,
					    sizeof(after.items->own));
		assert_true(whole.text_count || part.path_count <= 1 + budget / 96);
	}
}

static void any_recording_reads_back_and_no_part_of_one(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		PS_AUTO_RECORDING struct ps_recording first = {0};
		PS_AUTO_RECORDING struct ps_recording second = {0};
		PS_AUTO_RECORDING struct ps_recording part = {0};

		make_random(&first, random_below(PS_KIND_FLOW));

		PS_AUTO_FREE char *text = written(ps_write_json, &first, NULL);
		size_t size = strlen(text), cut = random_below(size - 1);

		assert_null(ps_recording_parse(guarded_copy(text, size), size, &second));

		PS_AUTO_FREE char *again = written(ps_write_json, &second, NULL);
		PS_AUTO_FREE char *fault = ps_recording_parse(guarded_copy(text, cut), cut, &part);

		assert_string_equal(again, text);
		assert_non_null(strstr(fault ? fault : "", "truncated"));
	}
}

static void damage_is_refused_or_harmless(void **state)
{
	static const char alphabet[] = "0123456789-,[]{}\"n\\ \033";
	int accepted = 0, rounds = 5000;

	(void)state;
	for (int round = 0; round < rounds; round++) {
		PS_AUTO_RECORDING struct ps_recording whole = {0};
		PS_AUTO_RECORDING struct ps_recording damaged = {0};

		make_random(&whole, random_below(PS_KIND_FLOW));

		PS_AUTO_FREE char *text = written(ps_write_json, &whole, NULL);
		size_t size = strlen(text);

		text[random_below(size)] = alphabet[random_below(sizeof(alphabet))];

		PS_AUTO_FREE char *fault =
			ps_recording_parse(guarded_copy(text, size), size, &damaged);

		if (fault)
			continue;
		accepted++;
		ps_recording_settle(&damaged);

		PS_AUTO_FREE char *table =
			written(ps_write_text, &damaged,
				round % 2 && damaged.kind == whole.kind ? &whole : NULL);
		PS_AUTO_FREE char *stacks = written(ps_write_folded, &damaged, NULL);

		assert_null(strchr(table, '\033'));
		assert_null(strchr(stacks, '\033'));
	}
	assert_in_range(accepted, 1, rounds - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_count_each_path_once_in_any_order),
		cmocka_unit_test(lines_and_labels_make_rows_of_their_own),
		cmocka_unit_test(subtraction_undoes_a_merge),
		cmocka_unit_test(periods_add_up_though_readings_dip),
		cmocka_unit_test(hits_are_counted_once_though_their_row_gets_a_reason),
		cmocka_unit_test(a_budget_loses_places_and_no_values),
		cmocka_unit_test(any_recording_reads_back_and_no_part_of_one),
		cmocka_unit_test(damage_is_refused_or_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
