#include "util/util.h"
#include "source/meter/clock.h"

#include <string.h>

#define SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"
#define TRIES 5
#define WELL_MEASURED_NS 1000000000 /* both readings are right to some 100 ns */

/* The kernel stops offering the counter when it finds it unsteady, or unequal among processors. */
static bool has_steady_tsc(void)
{
#ifdef __x86_64__
	PS_AUTO_FCLOSE FILE *file = getenv("PROBESMITH_NO_TSC") ? NULL : fopen(SOURCES, "re");
	char line[256] = " ";

	return file && fgets(line + 1, sizeof(line) - 1, file) && strstr(line, " tsc ");
#else
	return false;
#endif
}

uint64_t ps_clock_now(const struct ps_clock *clock)
{
#ifdef __x86_64__
	if (clock->is_tsc)
		return __builtin_ia32_rdtsc();
#else
	(void)clock;
#endif
	return ps_now_ns();
}

/* The same moment on both clocks, from the try that was least interrupted. */
static void read_both(const struct ps_clock *clock, uint64_t *tick, uint64_t *ns)
{
	uint64_t least = UINT64_MAX;

	for (int try = 0; try < TRIES; try++) {
		uint64_t before = ps_now_ns(), now = ps_clock_now(clock);
		uint64_t span = ps_now_ns() - before;

		if (try == 0 || span < least) {
			least = span;
			*tick = now;
			*ns = before + span / 2;
		}
	}
}

struct ps_clock ps_clock_new(void)
{
	struct ps_clock clock = {.is_tsc = has_steady_tsc()};

	read_both(&clock, &clock.first_tick, &clock.first_ns);
	return clock;
}

/* A rate that went on changing would change all past times, and a period would get the blame. */
double ps_clock_ns_per_tick(const struct ps_clock *clock)
{
	static double settled;
	uint64_t tick, ns;

	read_both(clock, &tick, &ns);
	if (!clock->is_tsc || tick <= clock->first_tick)
		return 1;

	double rate = (double)(ns - clock->first_ns) / (double)(tick - clock->first_tick);

	if (!settled && ns - clock->first_ns >= WELL_MEASURED_NS)
		settled = rate;
	return settled ? settled : rate;
}
