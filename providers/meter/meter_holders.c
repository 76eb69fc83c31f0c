/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_holders.c - the search for what keeps objects alive.
 *
 * Included from meter.c.
 */
