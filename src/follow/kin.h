/* Finds descendants by reading /proc. */
#pragma once

#include <sys/types.h>

#include "util/table.h"

/*
 * Lists the living descendants of the KNOWN processes that are not among them. With STRANGERS, the
 * other children of this process count as descendants too. Returns how many.
 */
size_t ps_find_kin(const struct ps_table *known, const struct ps_index *strangers, pid_t **found);

/* The children of this process but for COMMAND. A shell leaves some, as for `2> >(tee log)`. */
void ps_find_strangers(pid_t command, struct ps_index *strangers);
