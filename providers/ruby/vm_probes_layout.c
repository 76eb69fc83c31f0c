/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_layout.c - where a reader outside the process finds the stack.
 *
 * Included from vm_probes.c.  Nothing in Ruby reads this table.  A reader finds it in the writable
 * data of the running process by its first row, so it needs no symbol and no file.  Rows may be
 * added; the version changes only when an old reader would go wrong.
 */

#if defined(__GNUC__) && defined(__ELF__) && VM_INSN_INFO_TABLE_IMPL == 2

#include "symbol.h"

#define LAYOUT_VERSION 1

struct layout_row {
    char name[28];
    uint32_t size;
    uintptr_t value;
};

extern rb_symbols_t ruby_global_symbols;

/* clang-format off */
#define LAYOUT_NUMBER(name, value) {name, 0, (uintptr_t)(value)}
#define LAYOUT_OBJECT(name, object) {name, sizeof(object), (uintptr_t)&(object)}
#define LAYOUT_MEMBER_AT(name, base, type, member) \
    {name, sizeof(((type *)0)->member), (base) + offsetof(type, member)}
#define LAYOUT_MEMBER(name, type, member) LAYOUT_MEMBER_AT(name, 0, type, member)
/* clang-format on */

#if RUBY_API_VERSION_CODE >= 30400
/* A bit-field has no offset, so it is shown in a struct with nothing else. */
static const struct RClass_and_rb_classext_t layout_permanent_bits = {
    .classext.permanent_classpath = true,
};
#endif

/* How the collector's private rb_objspace_t starts, with only during_gc set. */
static const struct {
    size_t malloc_params[2];
#if RUBY_API_VERSION_CODE >= 30400
    bool gc_config;
#endif
    struct {
        unsigned int before : 5;
        unsigned int during_gc : 1;
    } flags;
} layout_during_gc_bits = {.flags.during_gc = 1};

static const rb_thread_t layout_status_bits = {.status = THREAD_KILLED}; /* which is all ones */

#ifdef __has_attribute
#if __has_attribute(retain)
__attribute__((retain))
#endif
#endif
__attribute__((used)) static struct layout_row layout_rows[] = {
    {"probesmith layout of ruby", sizeof(struct layout_row), LAYOUT_VERSION},
    LAYOUT_NUMBER("self", layout_rows),

    LAYOUT_OBJECT("vm", ruby_current_vm_ptr),
    LAYOUT_MEMBER("vm_progname", rb_vm_t, progname),
#if RUBY_API_VERSION_MAJOR >= 3
    LAYOUT_MEMBER("vm_main_thread", rb_vm_t, ractor.main_thread),
    LAYOUT_NUMBER("vm_ractors", offsetof(rb_vm_t, ractor.set)),
    LAYOUT_NUMBER("ractor_node", offsetof(rb_ractor_t, vmlr_node)),
    LAYOUT_NUMBER("threads", offsetof(rb_ractor_t, threads.set)),
    LAYOUT_NUMBER("thread_node", offsetof(rb_thread_t, lt_node)),
    LAYOUT_MEMBER("node_next", rb_thread_t, lt_node.next),
    LAYOUT_MEMBER("node_prev", rb_thread_t, lt_node.prev),
#else
    LAYOUT_MEMBER("vm_main_thread", rb_vm_t, main_thread),
    LAYOUT_NUMBER("threads", offsetof(rb_vm_t, living_threads)),
    LAYOUT_NUMBER("thread_node", offsetof(rb_thread_t, vmlt_node)),
    LAYOUT_MEMBER("node_next", rb_thread_t, vmlt_node.next),
    LAYOUT_MEMBER("node_prev", rb_thread_t, vmlt_node.prev),
#endif
    LAYOUT_MEMBER("thread_ec", rb_thread_t, ec),
    LAYOUT_MEMBER("thread_name", rb_thread_t, name),
    LAYOUT_MEMBER("ec_stack", rb_execution_context_t, vm_stack),
    LAYOUT_MEMBER("ec_stack_size", rb_execution_context_t, vm_stack_size),
    LAYOUT_MEMBER("ec_cfp", rb_execution_context_t, cfp),
    LAYOUT_MEMBER("ec_machine_stack", rb_execution_context_t, machine.stack_start),

    LAYOUT_NUMBER("cfp_size", sizeof(rb_control_frame_t)),
    LAYOUT_MEMBER("cfp_pc", rb_control_frame_t, pc),
    LAYOUT_MEMBER("cfp_iseq", rb_control_frame_t, iseq),
    LAYOUT_MEMBER("cfp_ep", rb_control_frame_t, ep),
#if RUBY_API_VERSION_CODE >= 30100
    LAYOUT_MEMBER("cfp_jit_return", rb_control_frame_t, jit_return),
    /* The first YJIT makes a frame the current one before it fills it in. */
    LAYOUT_NUMBER("jit_pushes_early", RUBY_API_VERSION_CODE < 30200),
#endif
    LAYOUT_NUMBER("env_method", SIZEOF_VALUE *VM_ENV_DATA_INDEX_ME_CREF),
    LAYOUT_NUMBER("env_previous", SIZEOF_VALUE *VM_ENV_DATA_INDEX_SPECVAL),
    LAYOUT_NUMBER("env_local", VM_ENV_FLAG_LOCAL),
    LAYOUT_NUMBER("frame_mask", VM_FRAME_MAGIC_MASK),
    LAYOUT_NUMBER("frame_method", VM_FRAME_MAGIC_METHOD),
    LAYOUT_NUMBER("frame_cfunc", VM_FRAME_MAGIC_CFUNC),
    LAYOUT_NUMBER("frame_bmethod", VM_FRAME_FLAG_BMETHOD),

    LAYOUT_MEMBER("iseq_body", rb_iseq_t, body),
    LAYOUT_MEMBER("body_type", struct rb_iseq_constant_body, type),
    LAYOUT_MEMBER("body_size", struct rb_iseq_constant_body, iseq_size),
    LAYOUT_MEMBER("body_code", struct rb_iseq_constant_body, iseq_encoded),
    LAYOUT_MEMBER("body_path", struct rb_iseq_constant_body, location.pathobj),
    LAYOUT_MEMBER("body_label", struct rb_iseq_constant_body, location.label),
    LAYOUT_MEMBER("body_first_line", struct rb_iseq_constant_body, location.first_lineno),
    LAYOUT_NUMBER("first_line_shift", RUBY_API_VERSION_CODE < 30200), /* it was a Fixnum */
    LAYOUT_MEMBER("body_parent", struct rb_iseq_constant_body, parent_iseq),
    LAYOUT_MEMBER("body_local", struct rb_iseq_constant_body, local_iseq),
    LAYOUT_MEMBER("body_infos", struct rb_iseq_constant_body, insns_info.body),
    LAYOUT_MEMBER("body_info_count", struct rb_iseq_constant_body, insns_info.size),
    LAYOUT_MEMBER("body_info_index", struct rb_iseq_constant_body, insns_info.succ_index_table),
    LAYOUT_NUMBER("info_size", sizeof(struct iseq_insn_info_entry)),
    LAYOUT_MEMBER("info_line", struct iseq_insn_info_entry, line_no),
    LAYOUT_NUMBER("index_immediates", 54), /* IMMEDIATE_TABLE_SIZE, in iseq.c */
    LAYOUT_NUMBER("iseq_method", ISEQ_TYPE_METHOD),
    LAYOUT_NUMBER("iseq_block", ISEQ_TYPE_BLOCK),
    LAYOUT_NUMBER("iseq_plain", ISEQ_TYPE_PLAIN),
    LAYOUT_NUMBER("iseq_rescue", ISEQ_TYPE_RESCUE),
    LAYOUT_NUMBER("iseq_ensure", ISEQ_TYPE_ENSURE),
    LAYOUT_NUMBER("iseq_eval", ISEQ_TYPE_EVAL),

    LAYOUT_MEMBER("method_def", rb_callable_method_entry_t, def),
    LAYOUT_MEMBER("method_owner", rb_callable_method_entry_t, owner),
    LAYOUT_MEMBER("def_id", rb_method_definition_t, original_id),
    LAYOUT_MEMBER("svar_method", struct vm_svar, cref_or_me),
    LAYOUT_OBJECT("ids", ruby_global_symbols.ids),
    LAYOUT_NUMBER("id_last_operator", tLAST_OP_ID),
    LAYOUT_NUMBER("id_shift", ID_SCOPE_SHIFT),
    LAYOUT_NUMBER("id_unit", 512), /* ID_ENTRY_UNIT and ID_ENTRY_SIZE, in symbol.c */
    LAYOUT_NUMBER("id_entry_size", 2),

    LAYOUT_NUMBER("nil", RUBY_Qnil),
    LAYOUT_MEMBER("flags", struct RBasic, flags),
    LAYOUT_NUMBER("type_mask", RUBY_T_MASK),
    LAYOUT_NUMBER("type_string", RUBY_T_STRING),
    LAYOUT_NUMBER("type_array", RUBY_T_ARRAY),
    LAYOUT_NUMBER("type_class", RUBY_T_CLASS),
    LAYOUT_NUMBER("type_module", RUBY_T_MODULE),
    LAYOUT_NUMBER("imemo_mask", RUBY_T_MASK | IMEMO_MASK << FL_USHIFT),
    LAYOUT_NUMBER("imemo_iseq", RUBY_T_IMEMO | imemo_iseq << FL_USHIFT),
    LAYOUT_NUMBER("imemo_method", RUBY_T_IMEMO | imemo_ment << FL_USHIFT),
    LAYOUT_NUMBER("imemo_svar", RUBY_T_IMEMO | imemo_svar << FL_USHIFT),

    LAYOUT_NUMBER("string_on_heap", RSTRING_NOEMBED),
    LAYOUT_MEMBER("string_pointer", struct RString, as.heap.ptr),
#if RUBY_API_VERSION_CODE >= 30300
    LAYOUT_MEMBER("string_length", struct RString, len),
    LAYOUT_MEMBER("string_embedded_length", struct RString, len),
    LAYOUT_NUMBER("string_embedded", offsetof(struct RString, as.embed.ary)),
#elif defined(USE_RVARGC) && USE_RVARGC
    LAYOUT_MEMBER("string_length", struct RString, as.heap.len),
    LAYOUT_MEMBER("string_embedded_length", struct RString, as.embed.len),
    LAYOUT_NUMBER("string_embedded", offsetof(struct RString, as.embed.ary)),
#else
    LAYOUT_MEMBER("string_length", struct RString, as.heap.len),
    LAYOUT_NUMBER("string_length_mask", RSTRING_EMBED_LEN_MASK),
    LAYOUT_NUMBER("string_embedded", offsetof(struct RString, as)),
#endif
    LAYOUT_NUMBER("array_is_embedded", RARRAY_EMBED_FLAG),
    LAYOUT_NUMBER("array_length_mask", RARRAY_EMBED_LEN_MASK),
    LAYOUT_NUMBER("array_embedded", offsetof(struct RArray, as.ary)),
    LAYOUT_MEMBER("array_length", struct RArray, as.heap.len),
    LAYOUT_MEMBER("array_pointer", struct RArray, as.heap.ptr),

    LAYOUT_NUMBER("class_singleton", FL_SINGLETON),
    LAYOUT_MEMBER("class_super", struct RClass, super),
#if RUBY_API_VERSION_CODE >= 30300
    LAYOUT_MEMBER("class_path", struct RClass_and_rb_classext_t, classext.classpath),
    LAYOUT_MEMBER("class_attached", struct RClass_and_rb_classext_t,
                  classext.as.singleton_class.attached_object),
#else
/* Both are hidden instance variables. */
#if defined(USE_RVARGC) && USE_RVARGC
    LAYOUT_MEMBER_AT("class_variables", sizeof(struct RClass), rb_classext_t, iv_tbl),
#else
    LAYOUT_MEMBER("class_extension", struct RClass, ptr),
    LAYOUT_MEMBER("class_variables", rb_classext_t, iv_tbl),
#endif
    LAYOUT_MEMBER("table_entries", st_table, entries),
    LAYOUT_MEMBER("table_start", st_table, entries_start),
    LAYOUT_MEMBER("table_bound", st_table, entries_bound),
#endif

    LAYOUT_NUMBER("class_refinement", RMODULE_IS_REFINEMENT),
#if RUBY_API_VERSION_CODE >= 30300
    LAYOUT_MEMBER("class_values", struct RClass_and_rb_classext_t, classext.iv_ptr),
#endif
    LAYOUT_NUMBER("string_encoding_mask", ENCODING_MASK),

    /* For a reader that does not pause the process. */
    LAYOUT_MEMBER("method_called_id", rb_callable_method_entry_t, called_id),
    LAYOUT_MEMBER("def_iseq", rb_method_definition_t, body.iseq.iseqptr),
    LAYOUT_OBJECT("thread_status", layout_status_bits),
    LAYOUT_NUMBER("thread_runnable", THREAD_RUNNABLE),
#if RUBY_API_VERSION_MAJOR < 3
    LAYOUT_MEMBER("call_id", struct rb_call_data, ci.mid),
    LAYOUT_MEMBER("lock_owner", rb_vm_t, gvl.owner),
#else
    LAYOUT_MEMBER("thread_ractor", rb_thread_t, ractor),
#if RUBY_API_VERSION_CODE < 30200
    LAYOUT_MEMBER("lock_owner", rb_ractor_t, threads.gvl.owner),
#else
    LAYOUT_MEMBER("lock_owner", rb_ractor_t, threads.sched.running),
#endif
#endif
#if defined(RB_THREAD_T_HAS_NATIVE_ID) && RUBY_API_VERSION_CODE < 30200
    LAYOUT_MEMBER("native_tid", rb_thread_t, tid),
#elif defined(RB_THREAD_T_HAS_NATIVE_ID)
    LAYOUT_MEMBER("thread_native", rb_thread_t, nt),
    LAYOUT_MEMBER("native_tid", struct rb_native_thread, tid),
#endif
#if RUBY_API_VERSION_CODE < 30400
    LAYOUT_MEMBER("vm_objspace", rb_vm_t, objspace),
#elif !USE_MODULAR_GC
    LAYOUT_MEMBER("vm_objspace", rb_vm_t, gc.objspace),
#endif
    LAYOUT_OBJECT("during_gc", layout_during_gc_bits),

    /* For fibers that are suspended, and for who holds a Mutex. */
    LAYOUT_MEMBER("ec_fiber", rb_execution_context_t, fiber_ptr),
    LAYOUT_MEMBER("ec_thread", rb_execution_context_t, thread_ptr),
    LAYOUT_MEMBER("thread_locking", rb_thread_t, locking_mutex),
    LAYOUT_MEMBER("data_pointer", struct RTypedData, data),

/* From 3.4 a backtrace names a method's class, and hides more. */
#if RUBY_API_VERSION_CODE >= 30400
    LAYOUT_OBJECT("class_permanent", layout_permanent_bits),
    LAYOUT_MEMBER("body_attributes", struct rb_iseq_constant_body, builtin_attrs),
    LAYOUT_NUMBER("attribute_as_c", BUILTIN_ATTR_C_TRACE),
#endif

    LAYOUT_NUMBER("", 0),
};

#endif
