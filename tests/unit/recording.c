#include "unit.h"

#include "model/tree.h"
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

static void add_random_calls(struct ps_recording *recording)
{
	size_t functions = 1 + random_below(4);

	for (size_t i = 0; i < functions; i++) {
		PS_AUTO_FREE char *name = random_name();
		struct ps_function function = {.name = name, .package = name, .file = name};

		function.language = random_below(3);
		function.singleton = random_below(2);
		ps_recording_add_function(recording, &function);
	}
	for (size_t i = 0, paths = random_below(20); i < paths; i++) {
		size_t parent = random_below(i + 1) - 1;

		ps_recording_add_path(recording, parent, random_below(functions));
		for (size_t metric = 0; metric < ps_metric_count(recording->kind); metric++)
			recording->paths[i].own[metric] = random_bits() >> (8 + random_below(56));
	}
	ps_tree_sum(recording);
}

static void add_random_site(struct ps_recording *recording)
{
	struct ps_cache_site *site = PS_APPEND(recording->sites, recording->site_count);
	struct ps_invalidation *item =
		PS_APPEND(recording->invalidations, recording->invalidation_count);

	site->file = random_name();
	site->method = random_name();
	site->code = random_below(2) ? random_name() : NULL;
	recording->misses = site->misses = random_below(1000);
	recording->hits_unknown = random_below(2);
	ps_tally_add(&site->reasons, site->file, site->misses);
	ps_tally_add(&site->classes, site->method, site->misses);
	item->class_name = random_name();
	item->method = random_name();
	item->file = random_name();
}

static void make_random(struct ps_recording *recording)
{
	recording->kind = random_below(PS_KIND_FLOW);
	recording->source = random_name();
	recording->target = random_name();
	ps_recording_lose(recording, recording->target, random_below(2));
	if (recording->kind == PS_KIND_CACHE)
		add_random_site(recording);
	else
		add_random_calls(recording);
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

		add_random_calls(&recording);
		ps_recording_sort(&recording, PS_BY_TOTAL);
		for (size_t function = 0; function < recording.function_count; function++) {
			const struct ps_path *paths = recording.paths;
			uint64_t total = 0;

			for (size_t path = 0; path < recording.path_count; path++) {
				size_t at = path;

				while (at != PS_NOWHERE && paths[at].function != function)
					at = paths[at].parent;
				total += at == PS_NOWHERE ? 0 : paths[path].own[PS_SELF_NS];
			}
			assert_int_equal(recording.functions[function].total_ns, total);
			assert_true(!function ||
				    recording.functions[function - 1].total_ns >= total);
		}
	}
}

static void any_recording_reads_back_and_no_part_of_one(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		PS_AUTO_RECORDING struct ps_recording first = {0};
		PS_AUTO_RECORDING struct ps_recording second = {0};
		PS_AUTO_RECORDING struct ps_recording part = {0};

		make_random(&first);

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

		make_random(&whole);

		PS_AUTO_FREE char *text = written(ps_write_json, &whole, NULL);
		size_t size = strlen(text);

		text[random_below(size)] = alphabet[random_below(sizeof(alphabet))];

		PS_AUTO_FREE char *fault =
			ps_recording_parse(guarded_copy(text, size), size, &damaged);

		if (fault)
			continue;
		accepted++;
		ps_recording_sort(&damaged, PS_BY_DEFAULT);

		PS_AUTO_FREE char *table =
			written(ps_write_text, &damaged, round % 2 ? &whole : NULL);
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
		cmocka_unit_test(any_recording_reads_back_and_no_part_of_one),
		cmocka_unit_test(damage_is_refused_or_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
