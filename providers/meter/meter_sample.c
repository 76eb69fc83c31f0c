/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_sample.c - sampled objects, from their birth to their death.
 *
 * Included from meter.c.
 */
