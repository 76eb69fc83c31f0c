/* Names a Ruby frame, and notes what its code says of the call that it makes. */
#include "stack/ruby.h"

/*
 * Ruby 3's call data are a call info and a cache. The info is packed into an odd word, with the id
 * on top, or is an imemo. Should that change, calls are no longer recognised; none is made up.
 */
#define PACKED_ID_SHIFT 32
#define INFO_ID_WORD 2

static char *method_name(const struct ps_ruby_data *ruby, uint64_t method)
{
	return ps_ruby_id(ruby, RUBY_PEEK(RUBY_PEEK(method, method_def), def_id));
}

/* BODY is 0 for a C method, and METHOD for what is no call. */
static void describe(const struct ps_ruby_data *ruby, uint64_t method, uint64_t body,
		     struct ps_function *function)
{
	function->language = PS_IN_RUBY;
	function->native = !body;
	function->file = body ? ps_ruby_path(ruby, body) : ps_strdup("");
	if (body)
		function->line = (int32_t)(RUBY_PEEK(body, body_first_line) >>
					   (ruby->layout->first_line_shift & 1));
	if (method) {
		function->name = method_name(ruby, method);
		ps_ruby_owner(ruby, RUBY_PEEK(method, method_owner), function);
	}
}

static bool is_shown_as_c(const struct ps_ruby_data *ruby, uint64_t body)
{
	return !body || (ruby->layout->attribute_as_c &&
			 RUBY_PEEK(body, body_attributes) & ruby->layout->attribute_as_c);
}

/* Ruby 3.4 shows a rescue or an ensure in place of the frame that it belongs to. */
static bool hides_parent(const struct ps_ruby_data *ruby, uint64_t body)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t type = RUBY_PEEK(body, body_type);

	return layout->class_permanent.size &&
	       (type == layout->iseq_rescue || type == layout->iseq_ensure);
}

static bool is_imemo(const struct ps_ruby_data *ruby, uint64_t value)
{
	const struct ps_ruby_layout *layout = ruby->layout;

	return ps_ruby_is(ruby, value, layout->type_mask, layout->imemo_iseq & layout->type_mask);
}

/* DATA may be any operand. Returns whether it is certainly a call's, whose id is 0 for a yield. */
static bool read_call(const struct ps_ruby_data *ruby, uint64_t data, uint64_t *id)
{
	if (ruby->layout->call_id.size)
		return (*id = RUBY_PEEK(data, call_id)) != 0;

	uint64_t info = ps_peek_word(ruby->memory, data);

	if (!is_imemo(ruby, ps_peek_word(ruby->memory, data + PS_WORD)) ||
	    (!(info & 1) && !is_imemo(ruby, info)))
		return false;
	*id = info & 1 ? info >> PACKED_ID_SHIFT
		       : ps_peek_word(ruby->memory, info + INFO_ID_WORD * PS_WORD);
	return true;
}

/* An instruction that calls ends in its call data, or in those and the code of a block or 0. */
static void read_clues(const struct ps_ruby_data *ruby, uint64_t pc, struct ps_ruby_clues *clues)
{
	uint64_t last = ps_peek_word(ruby->memory, pc - PS_WORD), id = 0;
	bool has_block =
		!last || ps_ruby_is(ruby, last, ruby->layout->imemo_mask, ruby->layout->imemo_iseq);

	if (read_call(ruby, has_block ? ps_peek_word(ruby->memory, pc - 2 * PS_WORD) : last, &id) &&
	    !ruby->memory->fault) {
		PS_AUTO_FREE char *name = ps_ruby_id(ruby, id);

		clues->callee = id;
		clues->block = has_block ? last : 0;
		clues->passes_on = !last;
		clues->yields = (!id && !has_block) || strcmp(name, "call") == 0;
	}
	ps_memory_forgive(ruby->memory);
}

static void take_witnesses(const struct ps_ruby_data *ruby, struct ps_spot *spot, uint64_t iseq,
			   uint64_t method)
{
	const struct ps_ruby_layout *layout = ruby->layout;

	/* The names of the code follow its path, and that of a method its definition. */
	if (iseq)
		ps_witness_take(&spot->witnesses[0], ruby->memory,
				RUBY_PEEK(iseq, iseq_body) + layout->body_path.offset, 4 * PS_WORD);
	ps_witness_take(&spot->witnesses[1], ruby->memory,
			iseq ? iseq + layout->iseq_body.offset : method + layout->method_def.offset,
			iseq ? PS_WORD : 3 * PS_WORD);
}

struct ps_spot *ps_ruby_spot(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t pc,
			     uint64_t method, enum ps_ruby_frame_kind kind)
{
	const struct ps_spot_key key = {{iseq, pc, method, kind}};
	struct ps_spot *spot = ps_spots_find(ruby->spots, &key);

	if (spot)
		return spot;

	uint64_t body = iseq ? ps_ruby_body(ruby, iseq) : 0;
	uint64_t owner = method ? RUBY_PEEK(method, method_owner) : 0;

	spot = ps_spots_add(ruby->spots, &key);
	spot->is_call = kind == PS_RUBY_CALL && method;
	spot->hides_caller = body && hides_parent(ruby, body);
	describe(ruby, spot->is_call ? method : 0, body, &spot->function);
	if (kind != PS_RUBY_ALONE && is_shown_as_c(ruby, body)) {
		ps_expect(ruby->memory, method, PS_FAULT_DAMAGED);
		spot->function.label = ps_ruby_qualify(ruby, owner, method_name(ruby, method));
	} else {
		spot->function.label = kind == PS_RUBY_ALONE
					       ? ps_ruby_string(ruby, RUBY_PEEK(body, body_label))
					       : ps_ruby_label(ruby, body, owner);
		spot->file = ps_ruby_path(ruby, body);
		spot->line = pc ? ps_ruby_line(ruby, body, pc) : 0;
	}
	if (spot->is_call)
		spot->ruby.name = ruby->layout->method_called_id.size
					  ? RUBY_PEEK(method, method_called_id)
					  : RUBY_PEEK(RUBY_PEEK(method, method_def), def_id);
	take_witnesses(ruby, spot, iseq, method);
	if (body && pc > RUBY_PEEK(body, body_code) + PS_WORD && !ruby->memory->fault)
		read_clues(ruby, pc, &spot->ruby);
	return ps_spots_keep(ruby->spots, !ruby->memory->fault);
}

static bool is_code_of(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t method)
{
	if (ruby->layout->def_iseq.size)
		return RUBY_PEEK(RUBY_PEEK(method, method_def), def_iseq) == iseq;

	PS_AUTO_FREE char *name = method_name(ruby, method);
	PS_AUTO_FREE char *label =
		ps_ruby_string(ruby, RUBY_PEEK(ps_ruby_body(ruby, iseq), body_label));

	return strcmp(name, label) == 0;
}

/* Any other method has an object where this kind has its function: code, or a Proc. */
static bool may_be_in_c(const struct ps_ruby_data *ruby, uint64_t method)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t body =
		layout->def_iseq.size ? RUBY_PEEK(RUBY_PEEK(method, method_def), def_iseq) : 0;

	if (!body || ruby->memory->fault)
		return true;

	bool is_object =
		ps_ruby_is(ruby, body, layout->imemo_mask, layout->imemo_iseq)
			? RUBY_PEEK(RUBY_PEEK(body, iseq_body), body_type) == layout->iseq_method
			: ps_ruby_is(ruby, ps_peek_word(ruby->memory, body + PS_WORD),
				     layout->type_mask, layout->type_class);

	return !ps_memory_forgive(ruby->memory) || !is_object;
}

static bool belong_together(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t method)
{
	const struct ps_ruby_layout *layout = ruby->layout;

	if (method && !ps_ruby_is(ruby, method, layout->imemo_mask, layout->imemo_method))
		return false;
	if (!iseq)
		return method && may_be_in_c(ruby, method);

	uint64_t type = RUBY_PEEK(ps_ruby_body(ruby, iseq), body_type);

	if (type == layout->iseq_method)
		return method && is_code_of(ruby, iseq, method);
	/* A method that define_method made has a Proc in place of code. */
	return !method ||
	       (type == layout->iseq_block &&
		!is_imemo(ruby, layout->def_iseq.size
					? RUBY_PEEK(RUBY_PEEK(method, method_def), def_iseq)
					: 0));
}

struct ps_spot *ps_ruby_spot_if_whole(const struct ps_ruby_data *ruby, uint64_t iseq, uint64_t pc,
				      uint64_t method)
{
	enum ps_ruby_frame_kind kind = method ? PS_RUBY_CALL : PS_RUBY_ALONE;
	struct ps_spot *spot =
		ps_spots_find(ruby->spots, &(struct ps_spot_key){{iseq, pc, method, kind}});

	if (!spot && belong_together(ruby, iseq, method))
		spot = ps_ruby_spot(ruby, iseq, pc, method, kind);
	return ps_memory_forgive(ruby->memory) ? spot : NULL;
}
