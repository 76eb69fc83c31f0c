/* Apart from the rest of util.h, since it builds on text.h, which builds on that. */
#include "util/util.h"

#include <errno.h>
#include <stdarg.h>

#include "util/text.h"

void ps_say(const char *format, ...)
{
	int saved_errno = errno;
	char *message;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&message, format, arguments) < 0)
		message = ps_strdup("out of memory");
	va_end(arguments);

	char *escaped = ps_escape(message);

	fprintf(stderr, "probesmith: %s\n", escaped);
	free(escaped);
	free(message);
	errno = saved_errno;
}
