/* Property tests of the layout's format, and of the reader of a compiler's assembly. */
#include "../unit/unit.h"

#include <inttypes.h>

#include "stack/stock/assembly.h"
#include "stack/stock/format.h"

static void random_name(char *name, size_t size)
{
	size_t length = random_below(size);

	for (size_t i = 0; i < length; i++)
		name[i] = (char)(1 + random_below(127));
	name[length] = '\0';
}

static char *random_layout(struct ps_stock_layout *layout)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	*layout = (struct ps_stock_layout){.language = "ruby", .build_id = "0123abcd"};
	for (size_t count = random_below(8); count--;) {
		struct ps_stock_row names;
		const struct ps_member_at value = {
			random_bits() >> random_below(64), (uint32_t)random_below(9),
			(uint32_t)(random_bits() >> 32 >> random_below(33))};

		random_name(names.row.name, sizeof(names.row.name));
		random_name(names.symbol, sizeof(names.symbol));
		ps_stock_add(layout, names.row.name, value, random_below(2) ? names.symbol : NULL);
	}
	ps_stock_write(out, layout);
	fclose(out);
	return text;
}

static void assert_same(const struct ps_stock_layout *a, const struct ps_stock_layout *b)
{
	assert_string_equal(a->language, b->language);
	assert_string_equal(a->build_id, b->build_id);
	assert_int_equal(a->count, b->count);
	for (size_t i = 0; i < a->count; i++) {
		assert_string_equal(a->rows[i].row.name, b->rows[i].row.name);
		assert_string_equal(a->rows[i].symbol, b->rows[i].symbol);
		assert_int_equal(a->rows[i].row.value, b->rows[i].row.value);
		assert_int_equal(a->rows[i].row.size, b->rows[i].row.size);
		assert_int_equal(a->rows[i].row.mask, b->rows[i].row.mask);
	}
}

static void reads_back_any_layout(void **state)
{
	(void)state;
	for (int round = 0; round < 500; round++) {
		PS_AUTO_STOCK struct ps_stock_layout written, found;
		PS_AUTO_FREE char *text = random_layout(&written);

		assert_null(ps_stock_parse(guarded_copy(text, strlen(text) + 1), &found));
		assert_same(&written, &found);
	}
}

static void damage_is_refused_or_changes_nothing(void **state)
{
	static const char likely[] = "0123456789-\"{}[],: e.";
	int refused = 0;

	(void)state;
	for (int round = 0; round < 5000; round++) {
		PS_AUTO_STOCK struct ps_stock_layout written, found;
		PS_AUTO_FREE char *text = random_layout(&written);
		size_t length = strlen(text);

		for (size_t edits = 1 + random_below(2); edits--;)
			text[random_below(length)] =
				(char)(random_below(2) ? likely[random_below(sizeof(likely))]
						       : (char)random_below(256));
		if (ps_stock_parse(guarded_copy(text, strlen(text) + 1), &found)) {
			assert_int_equal(found.count, 0);
			refused++;
		} else {
			assert_same(&written, &found);
		}
	}
	assert_in_range(refused, 4000, 4999);
}

static void reads_a_stored_layout(void **state)
{
	PS_AUTO_STOCK struct ps_stock_layout layout;

	(void)state;
	assert_null(ps_stock_parse(
		"{\"format\": 1, \"kind\": \"layout\", \"language\": \"ruby\", \"build_id\": "
		"\"ab\", "
		"\"checksum\": \"73ca3e53553ac067\", \"rows\": [{\"name\": \"a\", \"value\": -16}, "
		"{\"name\": \"b\", \"value\": 8, \"size\": 4, \"mask\": 3, \"symbol\": \"c\"}]}",
		&layout));
	assert_int_equal(layout.count, 2);
	assert_int_equal(layout.rows[0].row.value, (uint64_t)-16);
}

/* Returns the assembly of a variable called "datum", whose bytes are left in EXPECTED. */
static char *random_assembly(unsigned char *expected, size_t *size)
{
	static const struct {
		const char *name;
		size_t size;
	} kinds[] = {{"byte", 1}, {"value", 2}, {"hword", 2}, {"long", 4},
		     {"word", 4}, {"quad", 8},	{"xword", 8}};
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	fputs("\nnot_datum:\n\t.byte 1\ndatum:\n", out);
	*size = 0;
	for (size_t lines = random_below(20); lines--;) {
		uint64_t value = random_bits();
		size_t kind = random_below(PS_COUNT(kinds) + 2), width;

		if (kind < PS_COUNT(kinds)) {
			width = kinds[kind].size;
			fprintf(out, "\t.%s\t%" PRId64 "  # remark\n", kinds[kind].name,
				(int64_t)value);
		} else if (kind == PS_COUNT(kinds)) {
			width = random_below(9);
			value = 0;
			fprintf(out, "\t.zero %zu\n", width);
		} else {
			width = 4;
			value = (value & 0xff) << 8 | 'a' | '7' << 16;
			fprintf(out, "\t.string\t\"a\\%03o7\"\n", (unsigned)(value >> 8 & 0xff));
		}
		for (; width--; value >>= 8)
			expected[(*size)++] = (unsigned char)value;
	}
	fputs("\t.align 8\n\t.byte 1\n", out);
	fclose(out);
	return text;
}

static void reads_any_data_and_stays_within_damaged_assembly(void **state)
{
	(void)state;
	for (int round = 0; round < 1000; round++) {
		unsigned char expected[256];
		size_t size;
		PS_AUTO_FREE char *text = random_assembly(expected, &size);
		PS_AUTO_FREE struct ps_datum *whole = ps_assembly_datum(text, "datum");

		assert_int_equal(whole->size, size);
		assert_memory_equal(whole->bytes, expected, size);
		text[random_below(strlen(text))] = "\\\"\n9 "[random_below(5)];
		text[random_below(strlen(text))] = '\0';
		free(ps_assembly_datum(guarded_copy(text, strlen(text) + 1), "datum"));
	}

	PS_AUTO_FREE struct ps_datum *huge = ps_assembly_datum("\nx:\n.zero -1\n.quad y\n", "x");

	assert_int_equal(huge->size, sizeof(huge->bytes));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_back_any_layout),
		cmocka_unit_test(damage_is_refused_or_changes_nothing),
		cmocka_unit_test(reads_a_stored_layout),
		cmocka_unit_test(reads_any_data_and_stays_within_damaged_assembly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
