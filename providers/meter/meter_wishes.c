/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_wishes.c - which subs and methods are spans.
 *
 * Included from meter.c.
 */
