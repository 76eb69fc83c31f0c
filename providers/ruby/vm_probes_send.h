/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_send.h - diverts sends while anything wants to see them.
 *
 * vm_insnhelper.c includes this after vm_sendish(), which stays as it is and can still be called
 * as (vm_sendish)().
 */
#ifndef MJIT_HEADER

#include "ruby/version.h"

#if RUBY_API_VERSION_MAJOR >= 3
#define VM_SEARCH_METHOD mexp_search_method
#define VM_SEARCH_SUPER mexp_search_super
#else
#define VM_SEARCH_METHOD vm_search_method_wrap
#define VM_SEARCH_SUPER vm_search_super_method
#endif

/* `search` is always a constant, so a yield pays nothing. */
#define vm_sendish(ec, cfp, cd, block_handler, search) \
    (((search) == VM_SEARCH_METHOD || (search) == VM_SEARCH_SUPER) && UNLIKELY(VM_PROBE_ANY_P()) \
         ? rb_vm_probe_send(ec, cd, block_handler, (search) == VM_SEARCH_SUPER) \
         : (vm_sendish)(ec, cfp, cd, block_handler, search))

#endif
