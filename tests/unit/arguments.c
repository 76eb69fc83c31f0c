#include "unit.h"

#include <elf.h>
#include <inttypes.h>

#include "target/elf/arguments.h"

#define NONE PS_NO_REGISTER

enum {
	R12 = 3,
	RBP = 4,
	RAX = 10,
	RDX = 12,
	RDI = 14,
	RSP = 19
};

static void assert_argument(const struct ps_argument *got, const struct ps_argument *want)
{
	assert_int_equal(got->displacement, want->displacement);
	assert_int_equal(got->base, want->base);
	assert_int_equal(got->index, want->index);
	assert_int_equal(got->scale, want->scale);
	assert_int_equal(got->in_memory, want->in_memory);
	assert_int_equal(got->size, want->size);
	assert_int_equal(got->is_signed, want->is_signed);
	assert_int_equal(got->is_register, want->is_register);
}

static void reads_the_forms_that_compilers_write(void **state)
{
	static const struct {
		unsigned machine;
		const char *text;
		struct ps_argument want;
	} cases[] = {
		{EM_X86_64, "8@%rdi", {0, RDI, NONE, 0, false, 8, false, true}},
		{EM_X86_64, "-4@%r12d", {0, R12, NONE, 0, false, 4, true, true}},
		{EM_X86_64, "1@%al", {0, RAX, NONE, 0, false, 1, false, true}},
		{EM_X86_64, "-4@$-7", {-7, NONE, NONE, 0, false, 4, true, false}},
		{EM_X86_64, "8@(%rsp)", {0, RSP, NONE, 0, true, 8, false, false}},
		{EM_X86_64, "8@-24(%rbp)", {-24, RBP, NONE, 0, true, 8, false, false}},
		{EM_X86_64, "2@16(%rax,%rdx,8)", {16, RAX, RDX, 3, true, 2, false, false}},
		{EM_X86_64, "8@0x10(,%rdx,4)", {16, NONE, RDX, 2, true, 8, false, false}},
		{EM_AARCH64, "8@x19", {0, 19, NONE, 0, false, 8, false, true}},
		{EM_AARCH64, "-4@5", {5, NONE, NONE, 0, false, 4, true, false}},
		{EM_AARCH64, "-4@[sp, 60]", {60, 31, NONE, 0, true, 4, true, false}},
		{EM_AARCH64, "8@[x0, x1]", {0, 0, 1, 0, true, 8, false, false}},
	};
	struct ps_site_spec spec;

	(void)state;
	for (size_t i = 0; i < PS_COUNT(cases); i++) {
		assert_true(ps_arguments_parse(cases[i].text, cases[i].machine, &spec));
		assert_int_equal(spec.count, 1);
		assert_argument(&spec.arguments[0], &cases[i].want);
	}
}

static void refuses_what_it_would_misread(void **state)
{
	static const char *const cases[] = {
		"8@",
		"3@%rax",
		"16@%rax",
		"8@%xmm0",
		"8@%ah",
		"8@name(%rip)",
		"8@8(%rip)",
		"8@(%rax",
		"8@%fs:8",
		"8@(%rax,%rdx,3)",
		"8@%rax,8@%rdx",
		"8@$99999999999999999999",
		"8@%rax  8@$1",
		"%rax",
	};
	struct ps_site_spec spec;

	(void)state;
	for (size_t i = 0; i < PS_COUNT(cases); i++)
		if (ps_arguments_parse(cases[i], EM_X86_64, &spec))
			fail_msg("accepted %s", cases[i]);
	assert_false(ps_arguments_parse("8@x31", EM_AARCH64, &spec));
	assert_false(ps_arguments_parse("8@%rax", EM_RISCV, &spec));
}

static struct ps_argument write_random_argument(FILE *out)
{
	static const struct {
		const char *name;
		uint8_t position;
	} registers[] = {{"r12", R12}, {"rbp", RBP}, {"eax", RAX}, {"rdx", RDX}, {"rsp", RSP}};
	size_t base = random_below(PS_COUNT(registers)), index = random_below(PS_COUNT(registers));
	size_t form = random_below(4);
	struct ps_argument argument = {
		.base = form ? registers[base].position : NONE,
		.index = form == 3 ? registers[index].position : NONE,
		.in_memory = form >= 2,
		.is_register = form == 1,
	};

	argument.displacement = form == 1 ? 0 : (int64_t)random_bits() >> random_below(64);
	argument.scale = form == 3 ? random_below(4) : 0;
	argument.size = 1 << random_below(4);
	argument.is_signed = random_below(2);
	fprintf(out, "%s%d@", argument.is_signed ? "-" : "", argument.size);
	if (form == 0)
		fprintf(out, "$%" PRId64, argument.displacement);
	else if (form == 1)
		fprintf(out, "%%%s", registers[base].name);
	else if (form == 2)
		fprintf(out, "%" PRId64 "(%%%s)", argument.displacement, registers[base].name);
	else
		fprintf(out, "%" PRId64 "(%%%s,%%%s,%d)", argument.displacement,
			registers[base].name, registers[index].name, 1 << argument.scale);
	return argument;
}

static char *random_list(struct ps_site_spec *want)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	want->count = 1 + random_below(PS_MAX_ARGUMENTS);
	for (size_t i = 0; i < want->count; i++) {
		fputs(i ? " " : "", out);
		want->arguments[i] = write_random_argument(out);
	}
	fclose(out);
	return text;
}

static void reads_back_any_list(void **state)
{
	(void)state;
	for (int round = 0; round < 5000; round++) {
		struct ps_site_spec want, got;
		PS_AUTO_FREE char *text = random_list(&want);

		assert_true(ps_arguments_parse(text, EM_X86_64, &got));
		assert_int_equal(got.count, want.count);
		assert_int_equal(ps_arguments_count(text), want.count);
		for (size_t i = 0; i < want.count; i++)
			assert_argument(&got.arguments[i], &want.arguments[i]);
	}
}

static void stays_in_bounds_on_damaged_lists(void **state)
{
	static const char alphabet[] = "@%$-(),[]# 0189xwrsp\xff";
	size_t accepted = 0, rounds = 30000;

	(void)state;
	for (size_t round = 0; round < rounds; round++) {
		struct ps_site_spec spec;
		PS_AUTO_FREE char *text = random_list(&spec);
		size_t length = strlen(text);

		for (size_t changes = 1 + random_below(3); changes; changes--)
			text[random_below(length)] = alphabet[random_below(sizeof(alphabet))];
		if (!ps_arguments_parse(guarded_copy(text, strlen(text) + 1),
					round % 4 ? EM_X86_64 : EM_AARCH64, &spec))
			continue;
		accepted++;
		assert_in_range(spec.count, 0, PS_MAX_ARGUMENTS);
		for (size_t i = 0; i < spec.count; i++) {
			const struct ps_argument *argument = &spec.arguments[i];

			assert_true(argument->base == NONE || argument->base < 32);
			assert_true(argument->index == NONE || argument->index < 32);
			assert_in_range(argument->size, 1, 8);
			assert_in_range(argument->scale, 0, 3);
		}
	}
	assert_in_range(accepted, 1, rounds - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_the_forms_that_compilers_write),
		cmocka_unit_test(refuses_what_it_would_misread),
		cmocka_unit_test(reads_back_any_list),
		cmocka_unit_test(stays_in_bounds_on_damaged_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
