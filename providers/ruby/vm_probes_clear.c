/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_clear.c - the invalidation of cached methods, for tracers and for the meter.
 *
 * Included from vm_probes.c.
 */

/*
 * Whether Ruby is defining its core classes, or running the files that are built into it, of which
 * one loads RubyGems.  A built-in file has no folder, unlike the `require` of RubyGems.
 */
static bool
probe_starting_p(const rb_execution_context_t *ec)
{
    static const char built_in[] = "<internal:";
    const long length = sizeof(built_in) - 1;

    if (!ec->cfp || RUBY_VM_END_CONTROL_FRAME(ec) - ec->cfp < 2) return true;

    const rb_control_frame_t *first = RUBY_VM_END_CONTROL_FRAME(ec) - 2;
    if (!VM_FRAME_RUBYFRAME_P(first) || !first->pc) return false;

    const VALUE path = rb_iseq_path(first->iseq);
    return RSTRING_LEN(path) > length && memcmp(RSTRING_PTR(path), built_in, length) == 0 &&
           !memchr(RSTRING_PTR(path), '/', RSTRING_LEN(path));
}

void
rb_vm_probe_cache_clear(VALUE klass, ID mid)
{
    const int saved_errno = errno;
    struct probe_place place;

    /* `undef` also clears the caches of the compiler's helper, which has no such method. */
    if (klass == rb_mRubyVMFrozenCore) return;
    if (klass == Qundef) {
        probe_text_literal(&place.klass, "global");
    }
    else {
        probe_text_class(&place.klass, klass, true);
    }
    probe_place_locate(&place, GET_EC(), mid);
    if (probe_starting_p(GET_EC())) {
        probe_text_literal(&place.path, "");
        place.line = 0;
    }
    if (VM_PROBE_METERED_P()) probe_meter_clear(GET_EC(), &place);
    if (RUBY_DTRACE_METHOD_CACHE_CLEAR_ENABLED()) {
        RUBY_DTRACE_METHOD_CACHE_CLEAR(place.klass.ptr, place.path.ptr, place.line,
                                       place.method.ptr);
    }
    errno = saved_errno;
}
