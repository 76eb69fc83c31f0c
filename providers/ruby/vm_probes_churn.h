/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_churn.h - the hooks of vm_probes_churn.c and vm_probes_fallback.c.
 *
 * Included from vm_probes.h.
 */
