/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_prism.h - the parse probes for Prism, with the arguments that parse.y gives them.
 *
 * Included from prism_compile.c.
 */

#include "vm_probes.h"

static const char *
pm_probe_path(const pm_parse_result_t *result)
{
    return (const char *)pm_string_source(&result->options.filepath);
}

/* The line is the first one. */
static void
pm_probe_parse_begin(const pm_parse_result_t *result)
{
    rb_vm_probe_parse_begin(pm_probe_path(result), result->options.line);
}

/* The line is the last one. */
static void
pm_probe_parse_end(const pm_parse_result_t *result)
{
    const pm_parser_t *parser = &result->parser;
    const pm_newline_list_t *lines = &parser->newline_list;
    const bool last_is_empty = parser->start + lines->offsets[lines->size - 1] >= parser->end;

    rb_vm_probe_parse_end(pm_probe_path(result),
                          parser->start_line - 1 + (int)lines->size - last_is_empty);
}
