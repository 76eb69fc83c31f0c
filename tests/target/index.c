#include "../unit/unit.h"

#include "util/index.h"

#define KEYS 300

static void agrees_with_an_array(void **state)
{
	PS_CLEANUP(ps_index_free) struct ps_index index = {0};
	uint64_t keys[KEYS];
	size_t positions[KEYS];

	(void)state;
	for (size_t i = 0; i < KEYS; i++) {
		keys[i] = i % 2 ? random_bits() : i;
		positions[i] = PS_NOWHERE;
	}
	for (size_t round = 0; round < 5000; round++) {
		size_t chosen = random_below(KEYS), count = 0;

		ps_index_remove(&index, keys[chosen]);
		positions[chosen] = random_below(3) ? round : PS_NOWHERE;
		if (positions[chosen] != PS_NOWHERE)
			ps_index_add(&index, keys[chosen], round);
		for (size_t i = 0; i < KEYS; i++) {
			assert_int_equal(ps_index_find(&index, keys[i]), positions[i]);
			count += positions[i] != PS_NOWHERE;
		}
		assert_int_equal(index.count, count);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
