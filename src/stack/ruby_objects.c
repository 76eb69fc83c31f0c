/* Ruby's strings, arrays and symbols. */
#include "stack/ruby.h"

#include "util/wide.h"

bool ps_ruby_is(const struct ps_ruby_data *ruby, uint64_t value, uint64_t mask, uint64_t kind)
{
	if (!value || value % PS_WORD || value == ruby->layout->nil)
		return false;
	return (RUBY_PEEK(value, flags) & mask) == kind;
}

static uint64_t flags_of(const struct ps_ruby_data *ruby, uint64_t value, uint64_t type)
{
	ps_expect(ruby->memory, ps_ruby_is(ruby, value, ruby->layout->type_mask, type),
		  PS_FAULT_DAMAGED);
	return RUBY_PEEK(value, flags);
}

static uint64_t bits_of(uint64_t flags, uint64_t mask)
{
	return mask ? (flags & mask) >> __builtin_ctzll(mask) : 0;
}

/* NULL unless the encoding, by its index, is UTF-16 or UTF-32 and the text is valid in it. */
static char *wide_text(const struct ps_ruby_data *ruby, uint64_t encoding, uint64_t address,
		       uint64_t length)
{
	enum {
		UTF_16BE = 3,
		UTF_16LE,
		UTF_32BE,
		UTF_32LE
	};
	uint8_t bytes[PS_TEXT_MAX];

	if (encoding < UTF_16BE || encoding > UTF_32LE || length > PS_TEXT_MAX)
		return NULL;
	ps_peek_bytes(ruby->memory, address, bytes, length);
	return ps_from_wide(bytes, length, encoding < UTF_32BE ? 2 : 4,
			    encoding == UTF_16BE || encoding == UTF_32BE);
}

char *ps_ruby_string(const struct ps_ruby_data *ruby, uint64_t string)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t flags = flags_of(ruby, string, layout->type_string);
	bool on_heap = flags & layout->string_on_heap;
	uint64_t address =
		on_heap ? RUBY_PEEK(string, string_pointer) : string + layout->string_embedded;
	uint64_t length = on_heap ? RUBY_PEEK(string, string_length)
			  : layout->string_embedded_length.size
				  ? RUBY_PEEK(string, string_embedded_length)
				  : bits_of(flags, layout->string_length_mask);
	char *wide = wide_text(ruby, bits_of(flags, layout->string_encoding_mask), address, length);

	return wide ? wide : ps_peek_text(ruby->memory, address, length, false);
}

uint64_t ps_ruby_element(const struct ps_ruby_data *ruby, uint64_t array, uint64_t index)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t flags = flags_of(ruby, array, layout->type_array);
	bool embedded = flags & layout->array_is_embedded;
	uint64_t length = embedded ? bits_of(flags, layout->array_length_mask)
				   : RUBY_PEEK(array, array_length);
	uint64_t start =
		embedded ? array + layout->array_embedded : RUBY_PEEK(array, array_pointer);

	ps_expect(ruby->memory, index < length, PS_FAULT_DAMAGED);
	return ps_peek_word(ruby->memory, start + index * PS_WORD);
}

char *ps_ruby_id(const struct ps_ruby_data *ruby, uint64_t id)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t serial = id > layout->id_last_operator ? id >> (layout->id_shift & 63) : id;

	if (!ps_expect(ruby->memory, layout->id_unit, PS_FAULT_DAMAGED) || !layout->id_unit || !id)
		return ps_strdup("");

	uint64_t unit = ps_ruby_element(ruby, RUBY_PEEK(0, ids), serial / layout->id_unit);
	uint64_t name =
		ps_ruby_element(ruby, unit, serial % layout->id_unit * layout->id_entry_size);

	/* The VM's own helpers have ids with no name. */
	return name == layout->nil ? ps_strdup("") : ps_ruby_string(ruby, name);
}
