/* The names of Ruby's classes and modules. */
#include "stack/ruby.h"

#include <inttypes.h>

#define MAX_SUPERCLASSES 100000

/* st.c's private st_table_entry is a hash, a key and a value. A deleted one has this hash. */
enum {
	ENTRY_HASH,
	ENTRY_KEY,
	ENTRY_VALUE,
	ENTRY_WORDS
};
#define DELETED_HASH UINTPTR_MAX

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

/* What rb_mod_refine() has stored first and second in a refinement, or 0. */
static uint64_t refinement_part(const struct ps_ruby_data *ruby, uint64_t module, size_t position)
{
	static const char *const names[] = {"__refined_class__", "__defined_at__"};
	uint64_t values = RUBY_PEEK(module, class_values);
	uint64_t part = !ruby->layout->class_values.size
				? hidden_variable(ruby, module, names[position])
			: values ? ps_peek_word(ruby->memory, values + position * PS_WORD)
				 : 0;

	if (ruby->memory->fault)
		return 0;

	/* Where there are many variables they are in a table, and these words are no pointers. */
	bool is_one = is_module(ruby, part);

	ps_memory_forgive(ruby->memory);
	return is_one ? part : 0;
}

static char *name_of(const struct ps_ruby_data *ruby, uint64_t module)
{
	uint64_t path = is_module(ruby, module) ? path_of(ruby, module) : 0;

	if (has_type(ruby, path, ruby->layout->type_string))
		return ps_ruby_string(ruby, path);
	return ps_format("#<%s:%#" PRIx64 ">",
			 has_type(ruby, module, ruby->layout->type_module) ? "Module" : "Class",
			 module);
}

/* NULL unless the module is a refinement. */
static char *refinement_name(const struct ps_ruby_data *ruby, uint64_t module)
{
	if (!has_type(ruby, module, ruby->layout->type_module) ||
	    !(RUBY_PEEK(module, flags) & ruby->layout->class_refinement))
		return NULL;

	uint64_t refined = refinement_part(ruby, module, 0),
		 holder = refinement_part(ruby, module, 1);

	if (!refined || !holder)
		return NULL;

	uint64_t attached = is_singleton(ruby, refined) ? attached_module(ruby, refined) : 0;
	PS_AUTO_FREE char *class = name_of(ruby, attached ? attached : refined);
	PS_AUTO_FREE char *within = name_of(ruby, holder);

	return ps_format("#<refinement:%s%s%s@%s>", attached ? "#<Class:" : "", class,
			 attached ? ">" : "", within);
}

void ps_ruby_owner(const struct ps_ruby_data *ruby, uint64_t owner, struct ps_function *function)
{
	function->singleton = is_singleton(ruby, owner);
	if (function->singleton) {
		uint64_t attached = attached_module(ruby, owner);

		owner = attached ? attached : real_class(ruby, owner);
	}
	function->package = refinement_name(ruby, owner);
	if (!function->package)
		function->package = name_of(ruby, owner);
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
