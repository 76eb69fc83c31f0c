#include "unit.h"

#include <iconv.h>
#include <locale.h>

#include "util/text.h"
#include "util/wide.h"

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

static void converts_wide_text_as_iconv_does(void **state)
{
	static const char *const names[] = {"UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE"};
	static const uint8_t edges[] = {0,    0,    0,	  1,	7,    8,    0x10, 0x11,
					0x7f, 0x80, 0xd8, 0xdb, 0xdc, 0xdf, 0xff};

	(void)state;
	for (size_t kind = 0; kind < PS_COUNT(names); kind++) {
		iconv_t converter = iconv_open("UTF-8", names[kind]);

		for (int round = 0; round < 20000; round++) {
			char bytes[8], expected[32] = "", *from = bytes, *to = expected;
			size_t size = random_below(sizeof(bytes) + 1), left = size,
			       room = sizeof(expected);

			for (size_t i = 0; i < size; i++)
				bytes[i] = (char)edges[random_below(sizeof(edges))];
			iconv(converter, &from, &left, &to, &room);

			PS_AUTO_FREE char *text = ps_from_wide(guarded_copy(bytes, size), size,
							       kind < 2 ? 2 : 4, kind % 2 == 0);

			assert_string_equal(text ? text : "invalid", left ? "invalid" : expected);
		}
		iconv_close(converter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_only_what_is_not_text),
		cmocka_unit_test(makes_any_bytes_stable_utf8),
		cmocka_unit_test(converts_wide_text_as_iconv_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
