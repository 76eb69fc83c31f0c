/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_memory.h - the hooks of vm_probes_memory.c.
 *
 * Included from vm_probes.h.
 */
