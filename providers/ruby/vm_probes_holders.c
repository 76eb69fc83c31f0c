/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_holders.c - what keeps objects alive.
 *
 * Included from vm_probes.c.
 */
