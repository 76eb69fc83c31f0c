/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_fallback.c - the lookups that compiled code still makes.
 *
 * Included from vm_probes.c.
 */

#ifdef VM_PROBE_METER
static bool
probe_jit_kept_p(void)
{
    return false;
}
#endif
