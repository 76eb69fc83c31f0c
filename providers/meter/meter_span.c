/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_span.c - the timing of spans.
 *
 * Included from meter.c.
 */
