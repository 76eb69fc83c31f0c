// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* Counts how often each site is passed, and reads nothing from the process. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "target/elf/site.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

uint32_t paused;
uint64_t counts[PS_MAX_SITES];

SEC("uprobe")
int count_site(void *registers)
{
	uint64_t site = bpf_get_attach_cookie(registers) & (PS_MAX_SITES - 1);

	if (!paused)
		__sync_fetch_and_add(&counts[site], 1);
	return 0;
}
