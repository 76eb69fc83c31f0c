/*
 * vm_probes_layout.c - where a reader outside the process finds the stack.
 *
 * Included from vm_probes.c.
 */
