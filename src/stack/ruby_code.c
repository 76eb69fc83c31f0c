/* Ruby's instruction sequences and method entries. */
#include "stack/ruby.h"

#define MAX_NESTING 1000
#define EP_TAG_BITS 3U

/* iseq.c's private succ_index_table has words of 9 ranks each, and then these. */
struct index_block {
	unsigned rank;
	uint64_t small_ranks;
	uint64_t bits[8];
};

uint64_t ps_ruby_body(const struct ps_ruby_data *ruby, uint64_t iseq)
{
	ps_expect(ruby->memory,
		  ps_ruby_is(ruby, iseq, ruby->layout->imemo_mask, ruby->layout->imemo_iseq),
		  PS_FAULT_DAMAGED);
	return RUBY_PEEK(iseq, iseq_body);
}

char *ps_ruby_path(const struct ps_ruby_data *ruby, uint64_t body)
{
	uint64_t path = RUBY_PEEK(body, body_path);

	if (ps_ruby_is(ruby, path, ruby->layout->type_mask, ruby->layout->type_array))
		path = ps_ruby_element(ruby, path, 0);
	return ps_ruby_string(ruby, path);
}

/* succ_index_lookup(): how many entries of the line table start at or before a position. */
static uint64_t rank_of(const struct ps_ruby_data *ruby, uint64_t index, uint64_t position)
{
	uint64_t immediates = ruby->layout->index_immediates;
	struct index_block block;

	if (position < immediates)
		return ps_peek_integer(ruby->memory, index + position / 9 * 8, 8) >>
			       position % 9 * 7 &
		       0x7f;
	position -= immediates;
	ps_peek_bytes(ruby->memory, index + immediates / 9 * 8 + position / 512 * sizeof(block),
		      &block, sizeof(block));

	uint64_t word = position % 512 / 64;

	return block.rank + (word ? block.small_ranks >> (word - 1) * 9 & 0x1ff : 0) +
	       (uint64_t)__builtin_popcountll(block.bits[word] << (63 - position % 64));
}

int64_t ps_ruby_line(const struct ps_ruby_data *ruby, uint64_t body, uint64_t pc)
{
	uint64_t offset = pc - RUBY_PEEK(body, body_code), position = offset / PS_WORD;
	uint64_t count = RUBY_PEEK(body, body_info_count), rank = 1;

	if (!ps_expect(ruby->memory,
		       offset % PS_WORD == 0 && position <= RUBY_PEEK(body, body_size),
		       "a frame is outside its own code") ||
	    !count)
		return 0;
	/* The pc is past the instruction that runs. */
	if (count > 1)
		rank = rank_of(ruby, RUBY_PEEK(body, body_info_index), position - (position > 0));
	ps_expect(ruby->memory, rank >= 1 && rank <= count, PS_FAULT_DAMAGED);
	return ps_peek_signed(ruby->memory,
			      RUBY_PEEK(body, body_infos) + (rank - 1) * ruby->layout->info_size,
			      ruby->layout->info_line);
}

static uint64_t parent_of(const struct ps_ruby_data *ruby, uint64_t body)
{
	return ps_ruby_body(ruby, RUBY_PEEK(body, body_parent));
}

/* Ruby 3.4's calculate_iseq_label() */
static char *qualified_label(const struct ps_ruby_data *ruby, uint64_t body, uint64_t owner,
			     int nesting)
{
	const struct ps_ruby_layout *layout = ruby->layout;
	uint64_t type = RUBY_PEEK(body, body_type);
	bool nested = RUBY_PEEK(body, body_parent);
	int levels = 0;

	if (!ps_expect(ruby->memory, nesting < MAX_NESTING, "its code is nested too deeply"))
		return ps_strdup("");
	if (nested && (type == layout->iseq_rescue || type == layout->iseq_ensure ||
		       type == layout->iseq_eval))
		return qualified_label(ruby, parent_of(ruby, body), owner, nesting + 1);
	if (!nested || (type != layout->iseq_block && type != layout->iseq_plain)) {
		char *label = ps_ruby_string(ruby, RUBY_PEEK(body, body_label));

		return type == layout->iseq_method ? ps_ruby_qualify(ruby, owner, label) : label;
	}
	for (uint64_t local = ps_ruby_body(ruby, RUBY_PEEK(body, body_local));
	     body != local && !ruby->memory->fault; body = parent_of(ruby, body))
		levels += RUBY_PEEK(body, body_type) == layout->iseq_block;

	PS_AUTO_FREE char *outer = qualified_label(ruby, body, owner, nesting + 1);

	return levels > 1 ? ps_format("block (%d levels) in %s", levels, outer)
			  : ps_format("block in %s", outer);
}

char *ps_ruby_label(const struct ps_ruby_data *ruby, uint64_t body, uint64_t owner)
{
	if (ruby->layout->class_permanent.size)
		return qualified_label(ruby, body, owner, 0);
	return ps_ruby_string(ruby, RUBY_PEEK(body, body_label));
}

uint64_t ps_ruby_method(const struct ps_ruby_data *ruby, uint64_t ep)
{
	const struct ps_ruby_layout *layout = ruby->layout;

	while (!ruby->memory->fault) {
		uint64_t entry = ps_peek_word(ruby->memory, ep + layout->env_method);
		bool local = ps_peek_word(ruby->memory, ep) & layout->env_local;

		if (local && ps_ruby_is(ruby, entry, layout->imemo_mask, layout->imemo_svar))
			entry = RUBY_PEEK(entry, svar_method);
		if (ps_ruby_is(ruby, entry, layout->imemo_mask, layout->imemo_method))
			return entry;
		if (local)
			break;
		ep = ps_peek_word(ruby->memory, ep + layout->env_previous) & ~(uint64_t)EP_TAG_BITS;
	}
	return 0;
}
