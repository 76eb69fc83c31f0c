/* Names come from the traced program, and must stay text wherever they are shown. */
#pragma once

/*
 * Copies TEXT with \xNN in place of each byte of a control character, of a character that changes
 * the direction of a line or ends it, and of anything that is not UTF-8. The result escapes to
 * itself.
 */
char *ps_escape(const char *text) __attribute__((returns_nonnull));
