#include "util/util.h"
#include "util/text.h"

#include <string.h>

/* Returns the length of the UTF-8 character at TEXT, or 0 if there is none. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};

	*code = text[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;

	size_t length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;

	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

char *ps_escape(const char *text)
{
	const unsigned char *in = (const unsigned char *)text;
	char *escaped = ps_alloc(strlen(text) + 1, 4);
	char *out = escaped;

	while (*in) {
		uint32_t code;
		size_t length = decode(in, &code);

		if (length && !is_control(code)) {
			memcpy(out, in, length);
			out += length;
			in += length;
		} else {
			out += snprintf(out, 5, "\\x%02x", *in++);
		}
	}
	return escaped;
}
