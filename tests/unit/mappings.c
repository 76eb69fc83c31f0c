/* The meter's list of its mappings, which threads use side by side with no lock. */
#include "unit.h"

#include <sys/mman.h>

static int unmap(void *start, size_t size);

static unsigned char bell;

#define munmap unmap
#define METER_JOBS 3
#define METER_MAILBOX mailbox
#define METER_BELL bell
#define METER_CALL_BELL bell
#define METER_MEMORY_BELL bell
#define METER_CHURN_BELL bell
#define METER_BELLS_TEXT "0, 0, 0, 0"
#define METER_IS_LOUD(job) (job)
#pragma GCC diagnostic ignored "-Wunused-function"
#include "meter/meter.c" /* NOLINT(bugprone-suspicious-include) */

static char page[4096];
static int unmapped;

/* The first time, another thread is given the same address before this one goes on. */
static int unmap(void *start, size_t size)
{
	if (!unmapped++)
		meter_keep(start, size);
	return 0;
}

static void giving_back_spares_the_next_mapping_at_that_address(void **unused)
{
	static struct meter_state state;

	(void)unused;
	meter.state = &state;
	meter_give_back(meter_keep(page, sizeof(page)));
	assert_int_equal(unmapped, 1);
	assert_int_equal(state.mapped, sizeof(page));
	meter_give_back(NULL);
	assert_int_equal(unmapped, 2);
	assert_int_equal(state.mapped, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(giving_back_spares_the_next_mapping_at_that_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
