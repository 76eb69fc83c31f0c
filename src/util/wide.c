#include "util/util.h"
#include "util/wide.h"

#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00
#define SURROGATES 0x400
#define LAST_CHARACTER 0x10ffff

static uint32_t unit_at(const uint8_t *bytes, size_t width, bool big_endian)
{
	uint32_t unit = 0;

	for (size_t i = 0; i < width; i++)
		unit = unit << 8 | bytes[big_endian ? i : width - 1 - i];
	return unit;
}

static char *put_utf8(char *to, uint32_t code)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*to++ = (char)(leads[more] | code >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return to;
}

char *ps_from_wide(const uint8_t *bytes, size_t size, size_t width, bool big_endian)
{
	PS_AUTO_FREE char *text = ps_alloc(2 * size + 1, 1);
	char *to = text;

	if (size % width)
		return NULL;
	for (size_t at = 0; at < size; at += width) {
		uint32_t code = unit_at(bytes + at, width, big_endian);

		if (width == 2 && code - HIGH_SURROGATE < SURROGATES && at + width < size) {
			uint32_t low =
				unit_at(bytes + at + width, width, big_endian) - LOW_SURROGATE;

			if (low >= SURROGATES)
				return NULL;
			code = 0x10000 + (code - HIGH_SURROGATE) * SURROGATES + low;
			at += width;
		}
		if (code - HIGH_SURROGATE < 2 * SURROGATES || code > LAST_CHARACTER)
			return NULL;
		to = put_utf8(to, code);
	}
	return ps_strdup(text);
}
