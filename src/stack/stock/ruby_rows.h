/* The rows of providers/ruby/vm_probes_layout.c, from a Ruby's DWARF. */
#pragma once

#include "stack/stock/debug.h"

/* Adds those that it finds. VERSION is as RUBY_API_VERSION_CODE. */
void ps_ruby_rows(const struct ps_debug *debug, int version, struct ps_stock_layout *layout);
