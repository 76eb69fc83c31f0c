/*
 * A lease is a robust futex in a meter's memory. The kernel ends each one when this process ends,
 * however that happens, and a tracer that is merely stopped keeps them all.
 */
#pragma once

/* The kernel walks no longer a list. */
#define PS_MAX_LEASES 2048

struct ps_lease;

/* Only for the main thread, and not for a process that uses robust mutexes. NULL on failure. */
struct ps_lease *ps_lease_take(int memory);
struct meter_pool *ps_lease_pool(struct ps_lease *lease);
void ps_lease_end(struct ps_lease *lease);

/* Tells a meter to stop, without having taken its lease. */
void ps_lease_refuse(int memory);
