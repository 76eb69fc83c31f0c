#include "util/util.h"
#include "target/elf/arguments.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* In the order of struct pt_regs, each under its four widths. */
static const char *const x86_registers[][4] = {
	{"r15", "r15d", "r15w", "r15b"}, {"r14", "r14d", "r14w", "r14b"},
	{"r13", "r13d", "r13w", "r13b"}, {"r12", "r12d", "r12w", "r12b"},
	{"rbp", "ebp", "bp", "bpl"},	 {"rbx", "ebx", "bx", "bl"},
	{"r11", "r11d", "r11w", "r11b"}, {"r10", "r10d", "r10w", "r10b"},
	{"r9", "r9d", "r9w", "r9b"},	 {"r8", "r8d", "r8w", "r8b"},
	{"rax", "eax", "ax", "al"},	 {"rcx", "ecx", "cx", "cl"},
	{"rdx", "edx", "dx", "dl"},	 {"rsi", "esi", "si", "sil"},
	{"rdi", "edi", "di", "dil"},	 [19] = {"rsp", "esp", "sp", "spl"},
};

#define AARCH64_SP 31

/* Each function below moves *AT past what it accepts. */

static bool accept(const char **at, const char *word)
{
	if (!ps_starts_with(*at, word))
		return false;
	*at += strlen(word);
	return true;
}

static bool number(const char **at, int64_t *value)
{
	bool negative = **at == '-';
	const char *digits = *at + negative;
	char *end;

	if (*digits < '0' || *digits > '9')
		return false;
	errno = 0;

	uint64_t magnitude = strtoull(digits, &end, 0);

	*value = (int64_t)(negative ? -magnitude : magnitude);
	*at = end;
	return errno == 0;
}

static bool x86_register(const char **at, uint8_t *position)
{
	if (!accept(at, "%"))
		return false;

	size_t length = strspn(*at, "abcdefghijklmnopqrstuvwxyz0123456789");

	for (size_t i = 0; i < PS_COUNT(x86_registers); i++) {
		for (size_t width = 0; width < 4 && x86_registers[i][width]; width++) {
			if (strlen(x86_registers[i][width]) == length &&
			    accept(at, x86_registers[i][width])) {
				*position = (uint8_t)i;
				return true;
			}
		}
	}
	return false;
}

static bool power_of_two_up_to_8(int64_t value)
{
	return value == 1 || value == 2 || value == 4 || value == 8;
}

/* $CONSTANT, %REGISTER or DISPLACEMENT(BASE,INDEX,SCALE) */
static bool x86_operand(const char **at, struct ps_argument *argument)
{
	int64_t scale = 1;

	if (accept(at, "$"))
		return number(at, &argument->displacement);
	if (**at == '%')
		return x86_register(at, &argument->base);

	argument->in_memory = true;
	if ((**at != '(' && !number(at, &argument->displacement)) || !accept(at, "("))
		return false;
	if (**at != ',' && !x86_register(at, &argument->base))
		return false;
	if (accept(at, ",")) {
		if (!x86_register(at, &argument->index))
			return false;
		if (accept(at, ",") && (!number(at, &scale) || !power_of_two_up_to_8(scale)))
			return false;
	}
	argument->scale = (uint8_t)__builtin_ctzll((uint64_t)scale);
	return accept(at, ")");
}

static bool aarch64_register(const char **at, uint8_t *position)
{
	int64_t index = AARCH64_SP;

	if (!accept(at, "sp") && (!(accept(at, "x") || accept(at, "w")) || !number(at, &index) ||
				  index < 0 || index >= AARCH64_SP))
		return false;
	*position = (uint8_t)index;
	return true;
}

/* CONSTANT, REGISTER, [BASE], [BASE, DISPLACEMENT] or [BASE, INDEX] */
static bool aarch64_operand(const char **at, struct ps_argument *argument)
{
	if (!accept(at, "["))
		return **at > '9' ? aarch64_register(at, &argument->base)
				  : number(at, &argument->displacement);

	argument->in_memory = true;
	if (!aarch64_register(at, &argument->base))
		return false;
	if (accept(at, ", ")) {
		accept(at, "#");
		if (**at == 'x' ? !aarch64_register(at, &argument->index)
				: !number(at, &argument->displacement))
			return false;
	}
	return accept(at, "]");
}

static bool parse_argument(const char **at, unsigned machine, struct ps_argument *argument)
{
	int64_t size;

	*argument = (struct ps_argument){.base = PS_NO_REGISTER, .index = PS_NO_REGISTER};
	argument->is_signed = accept(at, "-");
	if (!number(at, &size) || !power_of_two_up_to_8(size) || !accept(at, "@"))
		return false;
	argument->size = (uint8_t)size;
	if (machine == EM_X86_64 ? !x86_operand(at, argument)
				 : machine != EM_AARCH64 || !aarch64_operand(at, argument))
		return false;
	argument->is_register = !argument->in_memory && argument->base != PS_NO_REGISTER;
	return true;
}

bool ps_arguments_parse(const char *text, unsigned machine, struct ps_site_spec *spec)
{
	for (spec->count = 0; *text && spec->count < PS_MAX_ARGUMENTS; spec->count++)
		if (!parse_argument(&text, machine, &spec->arguments[spec->count]) ||
		    (*text && !accept(&text, " ")))
			return false;
	return true;
}

size_t ps_arguments_count(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '@';
	return count;
}
