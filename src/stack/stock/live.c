#include "stack/stock/live.h"

#include "stack/stock/fit.h"
#include "stack/stock/known.h"
#include "target/process.h"

#define NOT_LOADED "is not loaded: if it is just starting, try again"

/* The files of a process, and how far each lies from the addresses that it was linked for. */
struct image {
	struct ps_interpreter *interpreter;
	struct ps_elf *program; /* if the interpreter is in a library */
	uint64_t bias, program_bias;
};

static void close_image(struct image *image)
{
	ps_interpreter_close(image->interpreter);
	ps_elf_close(image->program);
}

static uint64_t bias_of(const struct ps_elf *file, const struct ps_mapping *code)
{
	GElf_Phdr segment;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    code->offset < segment.p_offset + segment.p_filesz)
			return code->start - code->offset - (segment.p_vaddr - segment.p_offset);
	return 0;
}

static int add_to_image(const struct ps_mapping *mapping, void *context)
{
	struct image *image = context;
	struct ps_elf *file = ps_mapping_file(mapping);
	const char *why;

	if (!file)
		return 0;

	uint64_t bias = bias_of(file, mapping);

	if (!image->program && !ps_is_interpreter_library(mapping->path) &&
	    ps_needed_interpreter(file)) {
		image->program = file;
		image->program_bias = bias;
	} else if (!image->interpreter) {
		image->interpreter = ps_interpreter_adopt(file, &why);
		image->bias = bias;
	} else {
		ps_elf_close(file);
	}
	return image->interpreter && image->program;
}

/* The linker may copy a library's variable into the program, and the library then uses that. */
static uint64_t address_of(const struct image *image, const struct ps_stock_row *row)
{
	uint64_t copy = image->program ? ps_elf_address(image->program, row->symbol) : 0;

	return copy ? image->program_bias + copy : image->bias + row->row.value;
}

char *ps_stock_open(struct ps_stacks *stacks, struct ps_layout_rows *rows, ps_take_rows_fn *take)
{
	PS_CLEANUP(close_image) struct image image = {0};

	ps_process_each_mapping(stacks->pid, add_to_image, &image);

	const struct ps_stock_known *known =
		image.interpreter ? ps_stock_know(image.interpreter, stacks->pid) : NULL;

	/* A table cannot be found until the loader has relocated it. */
	if (!known || known->has_table)
		return ps_strdup(NOT_LOADED);
	rows->language = image.interpreter->language->name;
	if (known->flaw)
		return ps_strdup(known->flaw);
	for (size_t i = 0; i < known->layout.count; i++) {
		const struct ps_stock_row *row = &known->layout.rows[i];
		struct ps_layout_row *copy = PS_APPEND(rows->items, rows->count);

		*copy = row->row;
		if (row->symbol[0])
			copy->value = address_of(&image, row);
	}

	PS_AUTO_FREE char *refusal = take(stacks, rows);
	const char *misfit = refusal ? "a row is missing or malformed" : ps_stock_misfit(stacks);

	if (!misfit)
		return NULL;
	return ps_format(
		"does not fit %s%s, since %s: if it is just starting or ending, try again; "
		"otherwise %suse `probesmith build %s`",
		known->origin ? "the layout in " : "the layout that was derived for it",
		known->origin ? known->origin : "", misfit,
		known->origin ? "remove that file, or " : "", rows->language);
}
