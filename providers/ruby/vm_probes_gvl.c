/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_gvl.c - waits for the global VM lock.
 *
 * Included from vm_probes.c.
 */
