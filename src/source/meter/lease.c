#include "util/util.h"
#include "source/meter/lease.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "meter/meter_format.h"

_Static_assert(METER_LEASE_OVER == FUTEX_OWNER_DIED && offsetof(struct meter_pool, lease) == 0,
	       "the lease is a futex at the start of the memory");

/* On a private page just before the shared one, so that the target cannot cut the list. */
struct ps_lease {
	struct robust_list link;
	struct robust_list *previous;
};

static struct robust_list_head leases;
static size_t lease_count;

struct meter_pool *ps_lease_pool(struct ps_lease *lease)
{
	return (struct meter_pool *)((char *)lease + leases.futex_offset);
}

static uint32_t *word_of(struct ps_lease *lease)
{
	return &ps_lease_pool(lease)->lease;
}

static bool start_list(void)
{
	leases.list.next = &leases.list;
	leases.futex_offset = sysconf(_SC_PAGESIZE);
	return syscall(SYS_set_robust_list, &leases, sizeof(leases)) == 0;
}

static void set_previous(struct robust_list *link, struct robust_list *previous)
{
	if (link != &leases.list)
		((struct ps_lease *)link)->previous = previous;
}

struct ps_lease *ps_lease_take(int memory)
{
	if (lease_count == PS_MAX_LEASES || (!lease_count && !start_list()))
		return NULL;

	size_t page = (size_t)leases.futex_offset;
	struct ps_lease *lease =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (lease == MAP_FAILED)
		return NULL;
	if (mmap(word_of(lease), page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory, 0) ==
	    MAP_FAILED) {
		munmap(lease, 2 * page);
		return NULL;
	}
	*lease = (struct ps_lease){{leases.list.next}, &leases.list};
	set_previous(lease->link.next, &lease->link);
	__atomic_store_n(&leases.list.next, &lease->link, __ATOMIC_RELEASE);
	/* A meter that has tired of waiting stays stopped. */
	__atomic_compare_exchange_n(word_of(lease), &(uint32_t){METER_LEASE_PENDING},
				    (uint32_t)getpid(), false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
	lease_count++;
	return lease;
}

void ps_lease_end(struct ps_lease *lease)
{
	if (!lease)
		return;
	__atomic_store_n(word_of(lease), METER_LEASE_OVER, __ATOMIC_RELEASE);
	__atomic_store_n(&lease->previous->next, lease->link.next, __ATOMIC_RELEASE);
	set_previous(lease->link.next, lease->previous);
	munmap(lease, 2 * (size_t)leases.futex_offset);
	lease_count--;
}

/* A meter that is not told gives up in time. */
void ps_lease_refuse(int memory)
{
	const uint32_t over = METER_LEASE_OVER;

	if (pwrite(memory, &over, sizeof(over), 0) < 0)
		return;
}
