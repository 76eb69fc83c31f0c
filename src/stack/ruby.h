/* Ruby's data, as seen from outside. Each function follows the one of Ruby's that it names. */
#pragma once

#include "stack/reader.h"

#define PS_RUBY_ROWS(X)                                                                            \
	X(MEMBER, ALWAYS, vm)                                                                      \
	X(MEMBER, ALWAYS, vm_progname)                                                             \
	X(MEMBER, ALWAYS, vm_main_thread)                                                          \
	X(NUMBER, MAYBE, vm_ractors)                                                               \
	X(NUMBER, MAYBE, ractor_node)                                                              \
	X(NUMBER, ALWAYS, threads)                                                                 \
	X(NUMBER, ALWAYS, thread_node)                                                             \
	X(MEMBER, ALWAYS, node_next)                                                               \
	X(MEMBER, ALWAYS, node_prev)                                                               \
	X(MEMBER, ALWAYS, thread_ec)                                                               \
	X(MEMBER, ALWAYS, thread_name)                                                             \
	X(MEMBER, ALWAYS, ec_stack)                                                                \
	X(MEMBER, ALWAYS, ec_stack_size)                                                           \
	X(MEMBER, ALWAYS, ec_cfp)                                                                  \
	X(MEMBER, ALWAYS, ec_machine_stack)                                                        \
	X(NUMBER, ALWAYS, cfp_size)                                                                \
	X(MEMBER, ALWAYS, cfp_pc)                                                                  \
	X(MEMBER, ALWAYS, cfp_iseq)                                                                \
	X(MEMBER, ALWAYS, cfp_ep)                                                                  \
	X(MEMBER, MAYBE, cfp_jit_return)                                                           \
	X(NUMBER, MAYBE, jit_pushes_early)                                                         \
	X(NUMBER, ALWAYS, env_method)                                                              \
	X(NUMBER, ALWAYS, env_previous)                                                            \
	X(NUMBER, ALWAYS, env_local)                                                               \
	X(NUMBER, ALWAYS, frame_mask)                                                              \
	X(NUMBER, ALWAYS, frame_method)                                                            \
	X(NUMBER, ALWAYS, frame_cfunc)                                                             \
	X(NUMBER, ALWAYS, frame_bmethod)                                                           \
	X(MEMBER, ALWAYS, iseq_body)                                                               \
	X(MEMBER, ALWAYS, body_type)                                                               \
	X(MEMBER, ALWAYS, body_size)                                                               \
	X(MEMBER, ALWAYS, body_code)                                                               \
	X(MEMBER, ALWAYS, body_path)                                                               \
	X(MEMBER, ALWAYS, body_label)                                                              \
	X(MEMBER, ALWAYS, body_first_line)                                                         \
	X(NUMBER, ALWAYS, first_line_shift)                                                        \
	X(MEMBER, ALWAYS, body_parent)                                                             \
	X(MEMBER, ALWAYS, body_local)                                                              \
	X(MEMBER, ALWAYS, body_infos)                                                              \
	X(MEMBER, ALWAYS, body_info_count)                                                         \
	X(MEMBER, ALWAYS, body_info_index)                                                         \
	X(MEMBER, MAYBE, body_attributes)                                                          \
	X(NUMBER, MAYBE, attribute_as_c)                                                           \
	X(NUMBER, ALWAYS, info_size)                                                               \
	X(MEMBER, ALWAYS, info_line)                                                               \
	X(NUMBER, ALWAYS, index_immediates)                                                        \
	X(NUMBER, ALWAYS, iseq_method)                                                             \
	X(NUMBER, ALWAYS, iseq_block)                                                              \
	X(NUMBER, ALWAYS, iseq_plain)                                                              \
	X(NUMBER, ALWAYS, iseq_rescue)                                                             \
	X(NUMBER, ALWAYS, iseq_ensure)                                                             \
	X(NUMBER, ALWAYS, iseq_eval)                                                               \
	X(MEMBER, ALWAYS, method_def)                                                              \
	X(MEMBER, ALWAYS, method_owner)                                                            \
	X(MEMBER, ALWAYS, def_id)                                                                  \
	X(MEMBER, ALWAYS, svar_method)                                                             \
	X(MEMBER, ALWAYS, ids)                                                                     \
	X(NUMBER, ALWAYS, id_last_operator)                                                        \
	X(NUMBER, ALWAYS, id_shift)                                                                \
	X(NUMBER, ALWAYS, id_unit)                                                                 \
	X(NUMBER, ALWAYS, id_entry_size)                                                           \
	X(NUMBER, ALWAYS, nil)                                                                     \
	X(MEMBER, ALWAYS, flags)                                                                   \
	X(NUMBER, ALWAYS, type_mask)                                                               \
	X(NUMBER, ALWAYS, type_string)                                                             \
	X(NUMBER, ALWAYS, type_array)                                                              \
	X(NUMBER, ALWAYS, type_class)                                                              \
	X(NUMBER, ALWAYS, type_module)                                                             \
	X(NUMBER, ALWAYS, imemo_mask)                                                              \
	X(NUMBER, ALWAYS, imemo_iseq)                                                              \
	X(NUMBER, ALWAYS, imemo_method)                                                            \
	X(NUMBER, ALWAYS, imemo_svar)                                                              \
	X(NUMBER, ALWAYS, string_on_heap)                                                          \
	X(MEMBER, ALWAYS, string_pointer)                                                          \
	X(MEMBER, ALWAYS, string_length)                                                           \
	X(MEMBER, MAYBE, string_embedded_length)                                                   \
	X(NUMBER, MAYBE, string_length_mask)                                                       \
	X(NUMBER, ALWAYS, string_embedded)                                                         \
	X(NUMBER, ALWAYS, array_is_embedded)                                                       \
	X(NUMBER, ALWAYS, array_length_mask)                                                       \
	X(NUMBER, ALWAYS, array_embedded)                                                          \
	X(MEMBER, ALWAYS, array_length)                                                            \
	X(MEMBER, ALWAYS, array_pointer)                                                           \
	X(NUMBER, ALWAYS, class_singleton)                                                         \
	X(MEMBER, ALWAYS, class_super)                                                             \
	X(MEMBER, MAYBE, class_path)                                                               \
	X(MEMBER, MAYBE, class_attached)                                                           \
	X(MEMBER, MAYBE, class_extension)                                                          \
	X(MEMBER, MAYBE, class_variables)                                                          \
	X(BITS, MAYBE, class_permanent)                                                            \
	X(MEMBER, MAYBE, table_entries)                                                            \
	X(MEMBER, MAYBE, table_start)                                                              \
	X(MEMBER, MAYBE, table_bound)                                                              \
	X(NUMBER, MAYBE, class_refinement)                                                         \
	X(MEMBER, MAYBE, class_values)                                                             \
	X(NUMBER, MAYBE, string_encoding_mask)                                                     \
	X(MEMBER, MAYBE, method_called_id)                                                         \
	X(MEMBER, MAYBE, def_iseq)                                                                 \
	X(BITS, MAYBE, thread_status)                                                              \
	X(NUMBER, MAYBE, thread_runnable)                                                          \
	X(MEMBER, MAYBE, call_id)                                                                  \
	X(MEMBER, MAYBE, lock_owner)                                                               \
	X(MEMBER, MAYBE, thread_ractor)                                                            \
	X(MEMBER, MAYBE, thread_native)                                                            \
	X(MEMBER, MAYBE, native_tid)                                                               \
	X(MEMBER, MAYBE, vm_objspace)                                                              \
	X(BITS, MAYBE, during_gc)                                                                  \
	X(MEMBER, MAYBE, ec_fiber)                                                                 \
	X(MEMBER, MAYBE, ec_thread)                                                                \
	X(MEMBER, MAYBE, thread_locking)                                                           \
	X(MEMBER, MAYBE, data_pointer)

struct ps_ruby_layout {
	PS_RUBY_ROWS(PS_LAYOUT_DECLARE)
};

struct ps_ruby_data {
	struct ps_memory *memory;
	const struct ps_ruby_layout *layout;
	struct ps_spots *spots;
};

#define PS_RUBY_DATA(stacks)                                                                       \
	(&(const struct ps_ruby_data){&(stacks)->memory, (stacks)->layout, &(stacks)->spots})

/* This needs a `ruby` in scope. */
#define RUBY_PEEK(base, member) ps_peek(ruby->memory, (base), ruby->layout->member)

/* Whether VALUE is an object on the heap whose flags, under MASK, are KIND. */
bool ps_ruby_is(const struct ps_ruby_data *ruby, uint64_t value, uint64_t mask, uint64_t kind);

char *ps_ruby_string(const struct ps_ruby_data *ruby, uint64_t string);
uint64_t ps_ruby_element(const struct ps_ruby_data *ruby, uint64_t array, uint64_t index);

/* rb_id2str() */
char *ps_ruby_id(const struct ps_ruby_data *ruby, uint64_t id);

/* Sets the package, and whether it is a singleton method, as the probes give them. */
void ps_ruby_owner(const struct ps_ruby_data *ruby, uint64_t owner, struct ps_function *function);

/* rb_gen_method_name(), which adds the class to a name from Ruby 3.4 on. Takes NAME over. */
char *ps_ruby_qualify(const struct ps_ruby_data *ruby, uint64_t owner, char *name);

/* ISEQ_BODY(); the next three take its result. */
uint64_t ps_ruby_body(const struct ps_ruby_data *ruby, uint64_t iseq);

/* rb_iseq_path(), calc_lineno(), and the label that a backtrace gives. */
char *ps_ruby_path(const struct ps_ruby_data *ruby, uint64_t body);
int64_t ps_ruby_line(const struct ps_ruby_data *ruby, uint64_t body, uint64_t pc);
char *ps_ruby_label(const struct ps_ruby_data *ruby, uint64_t body, uint64_t owner);

/* rb_vm_frame_method_entry(), or 0. */
uint64_t ps_ruby_method(const struct ps_ruby_data *ruby, uint64_t ep);

enum ps_ruby_frame_kind {
	PS_RUBY_CALL,
	PS_RUBY_INNER, /* a block, an eval or the like, within METHOD */
	PS_RUBY_ALONE, /* the same, named without regard to any method */
};

/* ISEQ is 0 for a C method, and PC if it is not known. */
struct ps_spot *ps_ruby_spot(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t pc,
			     uint64_t method, enum ps_ruby_frame_kind kind);

/* The same, from a frame that may be torn: NULL, and no fault, unless its parts belong together. */
struct ps_spot *ps_ruby_spot_if_whole(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t pc,
				      uint64_t method);

/* Reads the thread's fiber, name and activity anew. */
void ps_ruby_refresh(const struct ps_ruby_data *ruby, struct ps_backtrace *thread);

void ps_ruby_list(struct ps_stacks *stacks, struct ps_snapshot *snapshot);
void ps_ruby_shoot(struct ps_stacks *stacks, struct ps_backtrace *thread,
		   enum ps_exposure exposure);
enum ps_sight ps_ruby_develop(struct ps_stacks *stacks, struct ps_backtrace *thread, bool asleep);

struct ps_addresses {
	uint64_t *items;
	size_t count;
};

/* Whether the layout has what the next three need. */
bool ps_ruby_has_extras(const struct ps_stacks *stacks);

/* The first takes long, and needs no rest. The second adds those that are suspended now. */
void ps_ruby_search_fibers(struct ps_stacks *stacks, struct ps_addresses *found);
void ps_ruby_add_fibers(struct ps_stacks *stacks, const struct ps_addresses *found,
			struct ps_snapshot *snapshot);

/* Sets the holder of each thread that waits for a Mutex. */
void ps_ruby_find_holders(struct ps_stacks *stacks, struct ps_snapshot *snapshot);
