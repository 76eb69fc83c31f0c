/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_churn.c - work that is thrown away and done again.
 *
 * Included from vm_probes.c.
 */
