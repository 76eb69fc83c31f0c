#include "stack/stock/ruby_rows.h"

enum source {
	MEMBER,
	OFFSET,
	SIZE,
	VARIABLE,
	ENUMERATOR,
	EXTENSION, /* a member of rb_classext_t, wherever that lies */
	IMEMO,	   /* the flags of that kind of internal object */
};

#define VM "rb_vm_struct."
#define RACTOR "rb_ractor_struct."
#define THREAD "rb_thread_struct."
#define EC "rb_execution_context_struct."
#define FRAME "rb_control_frame_struct."
#define BODY "rb_iseq_constant_body."
#define METHOD "rb_callable_method_entry_struct."
#define CLASS "rb_classext_struct."

/* Where Rubies differ, a row has several recipes, and the first that can be followed counts. */
static const struct recipe {
	const char *name;
	enum source source;
	const char *path;
} recipes[] = {
	{"vm", VARIABLE, "ruby_current_vm_ptr"},
	{"vm_progname", MEMBER, VM "progname"},
	{"vm_main_thread", MEMBER, VM "ractor.main_thread"},
	{"vm_main_thread", MEMBER, VM "main_thread"},
	{"vm_ractors", OFFSET, VM "ractor.set"},
	{"vm_objspace", MEMBER, VM "objspace"},
	{"vm_objspace", MEMBER, VM "gc.objspace"},
	{"during_gc", MEMBER, "rb_objspace.flags.during_gc"},
	{"ractor_node", OFFSET, RACTOR "vmlr_node"},
	{"threads", OFFSET, RACTOR "threads.set"},
	{"threads", OFFSET, VM "living_threads"},
	{"lock_owner", MEMBER, RACTOR "threads.sched.running"},
	{"lock_owner", MEMBER, RACTOR "threads.gvl.owner"},
	{"lock_owner", MEMBER, VM "gvl.owner"},

	{"thread_node", OFFSET, THREAD "lt_node"},
	{"thread_node", OFFSET, THREAD "vmlt_node"},
	{"node_next", MEMBER, THREAD "lt_node.next"},
	{"node_next", MEMBER, THREAD "vmlt_node.next"},
	{"node_prev", MEMBER, THREAD "lt_node.prev"},
	{"node_prev", MEMBER, THREAD "vmlt_node.prev"},
	{"thread_ec", MEMBER, THREAD "ec"},
	{"thread_name", MEMBER, THREAD "name"},
	{"thread_status", MEMBER, THREAD "status"},
	{"thread_runnable", ENUMERATOR, "THREAD_RUNNABLE"},
	{"thread_ractor", MEMBER, THREAD "ractor"},
	{"thread_native", MEMBER, THREAD "nt"},
	{"native_tid", MEMBER, "rb_native_thread.tid"},
	{"native_tid", MEMBER, THREAD "tid"},
	{"thread_locking", MEMBER, THREAD "locking_mutex"},
	{"data_pointer", MEMBER, "RTypedData.data"},

	{"ec_stack", MEMBER, EC "vm_stack"},
	{"ec_stack_size", MEMBER, EC "vm_stack_size"},
	{"ec_cfp", MEMBER, EC "cfp"},
	{"ec_machine_stack", MEMBER, EC "machine.stack_start"},
	{"ec_fiber", MEMBER, EC "fiber_ptr"},
	{"ec_thread", MEMBER, EC "thread_ptr"},
	{"cfp_size", SIZE, "rb_control_frame_struct"},
	{"cfp_pc", MEMBER, FRAME "pc"},
	{"cfp_iseq", MEMBER, FRAME "iseq"},
	{"cfp_ep", MEMBER, FRAME "ep"},
	{"cfp_jit_return", MEMBER, FRAME "jit_return"},
	{"env_local", ENUMERATOR, "VM_ENV_FLAG_LOCAL"},
	{"frame_mask", ENUMERATOR, "VM_FRAME_MAGIC_MASK"},
	{"frame_method", ENUMERATOR, "VM_FRAME_MAGIC_METHOD"},
	{"frame_cfunc", ENUMERATOR, "VM_FRAME_MAGIC_CFUNC"},
	{"frame_bmethod", ENUMERATOR, "VM_FRAME_FLAG_BMETHOD"},

	{"iseq_body", MEMBER, "rb_iseq_struct.body"},
	{"body_type", MEMBER, BODY "type"},
	{"body_size", MEMBER, BODY "iseq_size"},
	{"body_code", MEMBER, BODY "iseq_encoded"},
	{"body_path", MEMBER, BODY "location.pathobj"},
	{"body_label", MEMBER, BODY "location.label"},
	{"body_first_line", MEMBER, BODY "location.first_lineno"},
	{"body_parent", MEMBER, BODY "parent_iseq"},
	{"body_local", MEMBER, BODY "local_iseq"},
	{"body_infos", MEMBER, BODY "insns_info.body"},
	{"body_info_count", MEMBER, BODY "insns_info.size"},
	{"body_info_index", MEMBER, BODY "insns_info.succ_index_table"},
	{"info_size", SIZE, "iseq_insn_info_entry"},
	{"info_line", MEMBER, "iseq_insn_info_entry.line_no"},
	{"iseq_method", ENUMERATOR, "ISEQ_TYPE_METHOD"},
	{"iseq_block", ENUMERATOR, "ISEQ_TYPE_BLOCK"},
	{"iseq_plain", ENUMERATOR, "ISEQ_TYPE_PLAIN"},
	{"iseq_rescue", ENUMERATOR, "ISEQ_TYPE_RESCUE"},
	{"iseq_ensure", ENUMERATOR, "ISEQ_TYPE_ENSURE"},
	{"iseq_eval", ENUMERATOR, "ISEQ_TYPE_EVAL"},

	{"method_def", MEMBER, METHOD "def"},
	{"method_owner", MEMBER, METHOD "owner"},
	{"method_called_id", MEMBER, METHOD "called_id"},
	{"def_id", MEMBER, "rb_method_definition_struct.original_id"},
	{"def_iseq", MEMBER, "rb_method_definition_struct.body.iseq.iseqptr"},
	{"call_id", MEMBER, "rb_call_data.ci.mid"},
	{"svar_method", MEMBER, "vm_svar.cref_or_me"},
	{"ids", VARIABLE, "ruby_global_symbols.ids"},
	{"id_last_operator", ENUMERATOR, "tLAST_OP_ID"},
	{"id_shift", ENUMERATOR, "RUBY_ID_SCOPE_SHIFT"},
	{"id_entry_size", ENUMERATOR, "ID_ENTRY_SIZE"},

	{"nil", ENUMERATOR, "RUBY_Qnil"},
	{"flags", MEMBER, "RBasic.flags"},
	{"type_mask", ENUMERATOR, "RUBY_T_MASK"},
	{"type_string", ENUMERATOR, "RUBY_T_STRING"},
	{"type_array", ENUMERATOR, "RUBY_T_ARRAY"},
	{"type_class", ENUMERATOR, "RUBY_T_CLASS"},
	{"type_module", ENUMERATOR, "RUBY_T_MODULE"},
	{"imemo_iseq", IMEMO, "imemo_iseq"},
	{"imemo_method", IMEMO, "imemo_ment"},
	{"imemo_svar", IMEMO, "imemo_svar"},

	{"string_on_heap", ENUMERATOR, "RSTRING_NOEMBED"},
	{"string_pointer", MEMBER, "RString.as.heap.ptr"},
	{"string_length", MEMBER, "RString.len"},
	{"string_length", MEMBER, "RString.as.heap.len"},
	{"string_embedded_length", MEMBER, "RString.len"},
	{"string_embedded_length", MEMBER, "RString.as.embed.len"},
	{"string_length_mask", ENUMERATOR, "RSTRING_EMBED_LEN_MASK"},
	{"string_embedded", OFFSET, "RString.as.embed.ary"},
	{"string_embedded", OFFSET, "RString.as"},
	{"string_encoding_mask", ENUMERATOR, "RUBY_ENCODING_MASK"},
	{"array_is_embedded", ENUMERATOR, "RARRAY_EMBED_FLAG"},
	{"array_length_mask", ENUMERATOR, "RARRAY_EMBED_LEN_MASK"},
	{"array_embedded", OFFSET, "RArray.as.ary"},
	{"array_length", MEMBER, "RArray.as.heap.len"},
	{"array_pointer", MEMBER, "RArray.as.heap.ptr"},

	{"class_singleton", ENUMERATOR, "RUBY_FL_SINGLETON"},
	{"class_refinement", ENUMERATOR, "RMODULE_IS_REFINEMENT"},
	{"class_super", MEMBER, "RClass.super"},
	{"class_extension", MEMBER, "RClass.ptr"},
	{"class_path", EXTENSION, CLASS "classpath"},
	{"class_attached", EXTENSION, CLASS "as.singleton_class.attached_object"},
	{"class_values", EXTENSION, CLASS "iv_ptr"},
	{"class_variables", EXTENSION, CLASS "iv_tbl"},
	{"table_entries", MEMBER, "st_table.entries"},
	{"table_start", MEMBER, "st_table.entries_start"},
	{"table_bound", MEMBER, "st_table.entries_bound"},
};

/* These rows tell the reader that a backtrace names a method's class, and hides more. */
static const struct recipe recipes_from_3_4[] = {
	{"class_permanent", EXTENSION, CLASS "permanent_classpath"},
	{"body_attributes", MEMBER, BODY "builtin_attrs"},
	{"attribute_as_c", ENUMERATOR, "BUILTIN_ATTR_C_TRACE"},
};

/* An rb_classext_t follows its RClass, unless that points to it. */
static bool follow_extension(const struct ps_debug *debug, const char *path,
			     struct ps_member_at *value)
{
	struct ps_member_at class = {0};

	if (!ps_debug_member(debug, path, value))
		return false;
	if (!ps_debug_member(debug, "RClass.ptr", &class) &&
	    ps_debug_member(debug, "RClass", &class))
		value->offset += class.size;
	return true;
}

static bool imemo_flags(const struct ps_debug *debug, const char *type, const char *kind,
			uint64_t *flags)
{
	uint64_t low, high, shift;

	if (!ps_debug_enumerator(debug, type, &low) || !ps_debug_enumerator(debug, kind, &high) ||
	    !ps_debug_enumerator(debug, "RUBY_FL_USHIFT", &shift))
		return false;
	*flags = low | high << (shift & 63);
	return true;
}

static bool follow(const struct ps_debug *debug, const struct recipe *recipe,
		   struct ps_member_at *value)
{
	switch (recipe->source) {
	case VARIABLE:
		return ps_debug_variable(debug, recipe->path, value);
	case ENUMERATOR:
		return ps_debug_enumerator(debug, recipe->path, &value->offset);
	case EXTENSION:
		return follow_extension(debug, recipe->path, value);
	case IMEMO:
		return imemo_flags(debug, "RUBY_T_IMEMO", recipe->path, &value->offset);
	default:
		if (!ps_debug_member(debug, recipe->path, value))
			return false;
		if (recipe->source != MEMBER)
			*value = (struct ps_member_at){
				.offset = recipe->source == SIZE ? value->size : value->offset};
		return true;
	}
}

static void add_recipes(const struct ps_debug *debug, const struct recipe *list, size_t count,
			struct ps_stock_layout *layout)
{
	const char *added = "";

	for (const struct recipe *recipe = list; recipe < list + count; recipe++) {
		struct ps_member_at value = {0};

		if (strcmp(recipe->name, added) == 0 || !follow(debug, recipe, &value))
			continue;
		added = recipe->name;
		ps_stock_add(layout, added, value,
			     recipe->source == VARIABLE ? recipe->path : NULL);
	}
}

static void add_number(struct ps_stock_layout *layout, const char *name, uint64_t value)
{
	ps_stock_add(layout, name, (struct ps_member_at){.offset = value}, NULL);
}

/* Macros are not in ordinary DWARF, so each of these says where it comes from instead. */
static void add_macros(const struct ps_debug *debug, int version, struct ps_stock_layout *layout)
{
	struct ps_member_at member;
	uint64_t mask;

	/* debug.c keeps an enumerator of IMEMO_MASK for gdb. */
	if (imemo_flags(debug, "RUBY_T_MASK", "RUBY_IMEMO_MASK", &mask))
		add_number(layout, "imemo_mask", mask);
	/* IMMEDIATE_TABLE_SIZE gives this array its length: a word holds nine ranks. */
	if (ps_debug_member(debug, "succ_index_table.imm_part", &member))
		add_number(layout, "index_immediates", member.size / sizeof(uint64_t) * 9);
	/* While it was a VALUE, it was a Fixnum. */
	if (ps_debug_member(debug, BODY "location.first_lineno", &member))
		add_number(layout, "first_line_shift", member.size == PS_WORD);
	/*
	 * No type shows VM_ENV_DATA_INDEX_ME_CREF, VM_ENV_DATA_INDEX_SPECVAL or ID_ENTRY_UNIT. They
	 * are the same in every Ruby that the reader knows, and fit.c tries them on the process.
	 */
	add_number(layout, "env_method", -2 * PS_WORD);
	add_number(layout, "env_previous", -1 * PS_WORD);
	add_number(layout, "id_unit", 512);
	/* This is a behaviour of the first YJIT. */
	if (version >= 30100)
		add_number(layout, "jit_pushes_early", version < 30200);
}

void ps_ruby_rows(const struct ps_debug *debug, int version, struct ps_stock_layout *layout)
{
	add_recipes(debug, recipes, PS_COUNT(recipes), layout);
	if (version >= 30400)
		add_recipes(debug, recipes_from_3_4, PS_COUNT(recipes_from_3_4), layout);
	add_macros(debug, version, layout);
}
