#include "source/meter/records.h"

#include <string.h>
#include <sys/param.h>

#include "util/text.h"

void ps_image_free_name(struct name *name)
{
	for (size_t i = 0; i < PS_COUNT(name->texts); i++)
		free(name->texts[i]);
}

static char *read_text(struct image *image, size_t *at)
{
	const char *text = image->copy.names + *at;
	size_t room = MIN(image->copy.name_bytes - *at, METER_TEXT_MAX + 1);
	size_t length = strnlen(text, room);

	if (length == room)
		return NULL;
	if (length == METER_TEXT_MAX && ps_index_find(&image->cut, *at) == PS_NOWHERE)
		ps_index_add(&image->cut, *at, 0);
	*at += length + 1;
	if (length < METER_TEXT_MAX)
		return ps_escape(text);

	PS_AUTO_FREE char *start = ps_format("%.*s", METER_TEXT_MAX - 1, text);
	PS_AUTO_FREE char *escaped = ps_escape(start);

	return ps_format("%s...", escaped);
}

bool ps_image_name(struct image *image, uint32_t offset, struct name *name)
{
	size_t at = (size_t)offset + sizeof(name->head);

	if (offset <= METER_TOP_LEVEL || at > image->copy.name_bytes)
		return false;
	memcpy(&name->head, image->copy.names + offset, sizeof(name->head));
	for (size_t i = 0; i < (name->head.flags & METER_HAS_REASON ? 4U : 3U); i++)
		if (!(name->texts[i] = read_text(image, &at)))
			return false;
	return true;
}

struct ps_function ps_image_describe(const struct image *image, const struct name *name)
{
	return (struct ps_function){
		.name = name->texts[0],
		.package = name->texts[1],
		.file = name->texts[2],
		.line = name->head.line,
		.language = name->head.flags & METER_NO_FUNCTION ? PS_NO_LANGUAGE
			    : name->head.flags & METER_RUBY	 ? PS_IN_RUBY
								 : PS_IN_PERL,
		.native = name->head.flags & METER_NATIVE,
		.singleton = name->head.flags & METER_SINGLETON,
		.processes = PS_PROCESS_BIT(image->reading->serial),
	};
}

size_t ps_image_function(struct image *image, uint32_t offset)
{
	PS_CLEANUP(ps_image_free_name) struct name name = {0};
	size_t position = ps_index_find(&image->functions, offset);

	if (position != PS_NOWHERE || offset == METER_OTHER)
		return position;
	if (!ps_image_name(image, offset, &name)) {
		image->copy.damaged++;
		return PS_NOWHERE;
	}

	const struct ps_function function = ps_image_describe(image, &name);

	position = ps_merge_function(image->merger, &function);
	if (position != PS_NOWHERE)
		ps_index_add(&image->functions, offset, position);
	return position;
}

bool ps_image_parent(struct image *image, const struct node *node, size_t *path)
{
	*path = ps_index_find(&image->paths, node->parent);
	if (*path != PS_NOWHERE || node->parent == METER_ROOT)
		return true;
	if (node->parent != METER_OTHER_CALLERS && image->reading->goes_on)
		return false;
	*path = ps_merge_root(image->merger, PS_OTHER_CALLERS);
	return true;
}
