#include "cli/wishes.h"

#include <string.h>
#include <strings.h>

#include "meter/meter_format.h"

#define DEFAULT_KEEP 20
#define MAX_SECONDS 1e6

/* Room for the two numbers among the wishes. */
#define NUMBERS_SIZE 64

unsigned ps_kinds_with_wish(int option)
{
	if (option == PS_OPTION_KEEP_JIT)
		return PS_OF(CACHE);
	if (option == PS_OPTION_HOLDERS || option == PS_OPTION_GC)
		return PS_OF(MEMORY);
	return ps_is_wish(option) ? PS_OF(LATENCY) : ~0U;
}

static int take_time(const struct ps_command *command, uint64_t *time_ns)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6},
		     {"ms", 1e-3}, {"s", 1},	 {"min", 60}};
	char *unit;
	const double number = strtod(optarg, &unit);

	for (size_t i = 0; unit != optarg && i < PS_COUNT(units); i++) {
		const double seconds = number * units[i].seconds;

		if ((strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 ||
		     (number == 0 && !*unit)) &&
		    seconds >= 0 && seconds <= MAX_SECONDS) {
			*time_ns = (uint64_t)(seconds * 1e9 + 0.5);
			return 0;
		}
	}
	return ps_usage_error(command,
			      "--slower-than takes a time with its unit, such as 200ms, "
			      "1.5s or 50us, not '%s'",
			      optarg);
}

/* Perl's Class->method is the sub Class::method, and has the same length. */
static int take_span(const struct ps_command *command, struct ps_span_options *spans)
{
	if (spans->count == PS_MAX_SPANS)
		return ps_usage_error(command, "--span may be given %d times: use * for more",
				      PS_MAX_SPANS);
	if (!*optarg || strpbrk(optarg, "\r\n"))
		return ps_usage_error(command, "--span takes one name, such as Shop#checkout, "
					       "Shop.find or Shop::checkout");
	for (char *arrow = optarg; (arrow = strstr(arrow, "->"));)
		arrow[0] = arrow[1] = ':';
	spans->patterns[spans->count++] = optarg;
	return 0;
}

int ps_take_wish(const struct ps_command *command, int option, struct ps_source_options *options)
{
	struct ps_span_options *spans = &options->spans;
	uint64_t number = 0;
	int status;

	options->holders |= option == PS_OPTION_HOLDERS;
	options->collects |= option == PS_OPTION_GC;
	options->keep_jit |= option == PS_OPTION_KEEP_JIT;
	spans->no_cpu_clock |= option == PS_OPTION_NO_CPU_CLOCK;
	switch (option) {
	case PS_OPTION_SPAN:
		return take_span(command, spans);
	case PS_OPTION_SLOWER_THAN:
		return take_time(command, &spans->least_ns);
	case PS_OPTION_KEEP:
		status = ps_parse_count(command, "--keep", 1, METER_MOST_KEPT, &number);
		spans->keep = (uint32_t)number;
		return status;
	case PS_OPTION_BY_KEY:
		spans->key = optarg;
		return *optarg && !strchr(optarg, '\n')
			       ? 0
			       : ps_usage_error(command,
						"--by-key takes one key, such as PATH_INFO");
	default:
		return 0;
	}
}

static int settle_spans(const struct ps_command *command, struct ps_span_options *spans)
{
	static const char *const defaults[] = {
#include "cli/spans.def"
	};
	size_t size = NUMBERS_SIZE + (spans->key ? strlen(spans->key) : 0);

	spans->keep = spans->keep ? spans->keep : DEFAULT_KEEP;
	spans->are_defaults = !spans->count;
	for (size_t i = 0; spans->are_defaults && i < PS_COUNT(defaults); i++)
		spans->patterns[spans->count++] = defaults[i];
	for (size_t i = 0; i < spans->count; i++)
		size += strlen(spans->patterns[i]) + 1;
	if (size >= METER_WISHES_SIZE)
		return ps_usage_error(command,
				      "the spans and the key may have %d bytes in all: use * "
				      "to shorten them",
				      METER_WISHES_SIZE - NUMBERS_SIZE);
	return 0;
}

int ps_settle_wishes(const struct ps_command *command, struct ps_source_options *options)
{
	if (options->kind == PS_KIND_LATENCY)
		return settle_spans(command, &options->spans);
	if (options->holders)
		ps_say("--holders pauses each process at the end, for under a second for each "
		       "million objects");
	return 0;
}
