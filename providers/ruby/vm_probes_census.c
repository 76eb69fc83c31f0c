/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_census.c - the walk of the heap for what has grown.
 *
 * Included from vm_probes.c.
 */
