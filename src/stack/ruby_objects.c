/* Ruby's strings, arrays, symbols and classes. */
#include "stack/ruby.h"

#include <inttypes.h>
#include <string.h>

#define MAX_SUPERCLASSES 100000

/* st.c's private st_table_entry is a hash, a key and a value. A deleted one has this hash. */
enum {
	ENTRY_HASH,
	ENTRY_KEY,
	ENTRY_VALUE,
	ENTRY_WORDS
};
#define DELETED_HASH UINTPTR_MAX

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

char *ps_ruby_string(const struct ps_ruby_data *ruby, uint64_t string)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t flags = flags_of(ruby, string, layout->type_string);

	if (flags & layout->string_on_heap)
		return ps_peek_text(ruby->memory, RUBY_PEEK(string, string_pointer),
				    RUBY_PEEK(string, string_length), false);
	return ps_peek_text(ruby->memory, string + layout->string_embedded,
			    layout->string_embedded_length.size
				    ? RUBY_PEEK(string, string_embedded_length)
				    : bits_of(flags, layout->string_length_mask),
			    false);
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

/* Before Ruby 3.3, what a class knows of itself is among its instance variables. */
static uint64_t hidden_variable(const struct ps_ruby_data *ruby, uint64_t module, const char *name)
{
	uint64_t extension =
		ruby->layout->class_extension.size ? RUBY_PEEK(module, class_extension) : module;
	uint64_t table = RUBY_PEEK(extension, class_variables);

	if (!table)
		return 0;
	for (uint64_t i = RUBY_PEEK(table, table_start); i < RUBY_PEEK(table, table_bound); i++) {
		uintptr_t entry[ENTRY_WORDS];

		ps_peek_bytes(ruby->memory, RUBY_PEEK(table, table_entries) + i * sizeof(entry),
			      entry, sizeof(entry));
		if (entry[ENTRY_HASH] == DELETED_HASH)
			continue;

		PS_AUTO_FREE char *key = ps_ruby_id(ruby, entry[ENTRY_KEY]);

		if (strcmp(key, name) == 0)
			return entry[ENTRY_VALUE];
	}
	return 0;
}

/* The string, or 0 for an anonymous class or module. */
static uint64_t path_of(const struct ps_ruby_data *ruby, uint64_t module)
{
	if (ruby->layout->class_path.size)
		return RUBY_PEEK(module, class_path);

	uint64_t path = hidden_variable(ruby, module, "__classpath__");

	return path ? path : hidden_variable(ruby, module, "__tmp_classpath__");
}

static bool has_type(const struct ps_ruby_data *ruby, uint64_t value, uint64_t type)
{
	return ps_ruby_is(ruby, value, ruby->layout->type_mask, type);
}

static bool is_module(const struct ps_ruby_data *ruby, uint64_t value)
{
	return has_type(ruby, value, ruby->layout->type_class) ||
	       has_type(ruby, value, ruby->layout->type_module);
}

static bool is_singleton(const struct ps_ruby_data *ruby, uint64_t value)
{
	return has_type(ruby, value, ruby->layout->type_class) &&
	       RUBY_PEEK(value, flags) & ruby->layout->class_singleton;
}

/* The class or module whose singleton class this is, or 0. */
static uint64_t attached_module(const struct ps_ruby_data *ruby, uint64_t singleton)
{
	uint64_t object = ruby->layout->class_attached.size
				  ? RUBY_PEEK(singleton, class_attached)
				  : hidden_variable(ruby, singleton, "__attached__");

	return is_module(ruby, object) ? object : 0;
}

/* rb_class_real() */
static uint64_t real_class(const struct ps_ruby_data *ruby, uint64_t class)
{
	for (int i = 0; class && i < MAX_SUPERCLASSES; class = RUBY_PEEK(class, class_super), i++)
		if (is_module(ruby, class) && !is_singleton(ruby, class))
			return class;
	return 0;
}

void ps_ruby_owner(const struct ps_ruby_data *ruby, uint64_t owner, struct ps_function *function)
{
	function->singleton = is_singleton(ruby, owner);
	if (function->singleton) {
		uint64_t attached = attached_module(ruby, owner);

		owner = attached ? attached : real_class(ruby, owner);
	}

	uint64_t path = is_module(ruby, owner) ? path_of(ruby, owner) : 0;

	if (has_type(ruby, path, ruby->layout->type_string))
		function->package = ps_ruby_string(ruby, path);
	else
		function->package = ps_format(
			"#<%s:%#" PRIx64 ">",
			has_type(ruby, owner, ruby->layout->type_module) ? "Module" : "Class",
			owner);
}

char *ps_ruby_qualify(const struct ps_ruby_data *ruby, uint64_t owner, char *name)
{
	if (!ruby->layout->class_permanent.size || !is_module(ruby, owner))
		return name;

	bool singleton = is_singleton(ruby, owner);
	uint64_t module = singleton ? attached_module(ruby, owner) : owner;

	if (!module || !path_of(ruby, module) || !RUBY_PEEK(module, class_permanent))
		return name;

	PS_AUTO_FREE char *path = ps_ruby_string(ruby, path_of(ruby, module));
	PS_AUTO_FREE char *bare = name;

	return ps_format("%s%c%s", path, singleton ? '.' : '#', bare);
}
