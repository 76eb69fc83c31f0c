#include "unit.h"

#include <locale.h>

#include "util/text.h"

static void escapes_only_what_is_not_text(void **state)
{
	static const char *const cases[][2] = {
		{"caf\xc3\xa9 \xf0\x9f\x90\xaa", "caf\xc3\xa9 \xf0\x9f\x90\xaa"},
		{"a\nb\033[2J\x7f", "a\\x0ab\\x1b[2J\\x7f"},
		{"caf\xe9", "caf\\xe9"},
		{"\xc2\x9b", "\\xc2\\x9b"},
		{"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},
		{"\xc0\xaf", "\\xc0\\xaf"},
		{"\xed\xa0\x80", "\\xed\\xa0\\x80"},
	};

	(void)state;
	for (size_t i = 0; i < PS_COUNT(cases); i++) {
		PS_AUTO_FREE char *escaped = ps_escape(cases[i][0]);

		assert_string_equal(escaped, cases[i][1]);
	}
}

static void makes_any_bytes_stable_utf8(void **state)
{
	(void)state;
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 20000; round++) {
		char bytes[12] = {0};

		for (size_t i = random_below(sizeof(bytes)); i--;)
			bytes[i] = (char)(1 + random_below(255));

		PS_AUTO_FREE char *once = ps_escape(guarded_copy(bytes, strlen(bytes) + 1));
		PS_AUTO_FREE char *twice = ps_escape(once);

		assert_string_equal(once, twice);
		assert_int_not_equal(mbstowcs(NULL, once, 0), (size_t)-1);
		for (const char *at = once; *at; at++)
			assert_true((unsigned char)*at >= ' ');
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_only_what_is_not_text),
		cmocka_unit_test(makes_any_bytes_stable_utf8),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
