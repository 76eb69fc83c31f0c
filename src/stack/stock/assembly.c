#include "stack/stock/assembly.h"

#include <ctype.h>
#include <string.h>

#include "util/util.h"

#define BLANKS " \t"

/* Compilers write .word only for AArch64, where it has four bytes. */
static const struct {
	const char *name;
	size_t size;
} integers[] = {
	{".byte", 1}, {".value", 2}, {".short", 2}, {".hword", 2},
	{".long", 4}, {".word", 4},  {".quad", 8},  {".xword", 8},
};

static void put(struct ps_datum *datum, uint64_t value, uint64_t size)
{
	for (; size && datum->size < sizeof(datum->bytes); size--, value >>= 8)
		datum->bytes[datum->size++] = (unsigned char)value;
}

static void put_integer(struct ps_datum *datum, const char *operand, size_t size)
{
	bool is_name = isalpha((unsigned char)*operand) || *operand == '_';

	if (is_name && datum->size < sizeof(datum->bytes))
		datum->references[datum->size / sizeof(uint64_t)] = operand;
	put(datum, is_name ? 0 : strtoull(operand, NULL, 0), size);
}

/* The strings that are wanted hold only names and NULs, so the only escapes are octal. */
static void put_string(struct ps_datum *datum, const char *at)
{
	for (at += *at == '"'; *at && *at != '"' && *at != '\n';) {
		unsigned byte = (unsigned char)*at++;

		if (byte == '\\') {
			byte = 0;
			for (int digits = 0; digits < 3 && *at >= '0' && *at <= '7'; digits++)
				byte = byte * 8 + (unsigned)(*at++ - '0');
		}
		put(datum, byte, 1);
	}
}

static bool is_directive(const char *line, const char *name)
{
	return ps_starts_with(line, name) && isblank((unsigned char)line[strlen(name)]);
}

/* Returns whether the line is one of data. */
static bool put_line(struct ps_datum *datum, const char *line)
{
	const char *operand = line + strcspn(line, BLANKS "\n");

	operand += strspn(operand, BLANKS);
	for (size_t i = 0; i < PS_COUNT(integers); i++) {
		if (is_directive(line, integers[i].name)) {
			put_integer(datum, operand, integers[i].size);
			return true;
		}
	}
	if (is_directive(line, ".zero") || is_directive(line, ".space")) {
		put(datum, 0, strtoull(operand, NULL, 0));
	} else if (is_directive(line, ".string") || is_directive(line, ".asciz")) {
		put_string(datum, operand);
		put(datum, 0, 1);
	} else if (is_directive(line, ".ascii")) {
		put_string(datum, operand);
	} else {
		return false;
	}
	return true;
}

struct ps_datum *ps_assembly_datum(const char *assembly, const char *label)
{
	PS_AUTO_FREE char *heading = ps_format("\n%s:", label);
	struct ps_datum *datum = ps_alloc(1, sizeof(*datum));
	const char *at = strstr(assembly, heading);

	while (at && (at = strchr(at + 1, '\n')))
		if (!put_line(datum, at + 1 + strspn(at + 1, BLANKS)))
			break;
	return datum;
}

char *ps_assembly_name(const char *reference)
{
	int length = 0;

	while (isalnum((unsigned char)reference[length]) || reference[length] == '_')
		length++;
	return ps_format("%.*s", length, reference);
}
