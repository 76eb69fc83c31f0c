/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_span.h - the hooks of vm_probes_span.c and vm_probes_gvl.c.
 *
 * Included from vm_probes.h.
 */
