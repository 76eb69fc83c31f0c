/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_text.c - names and places as the strings that probes pass.
 *
 * Included from vm_probes.c.  Nothing here allocates or calls a method, so it is safe in the
 * middle of any instruction, and a traced program makes the same objects as an untraced one.
 */

/* A UTF-8 string.  It is cut to the size of buf only if it had to be composed or escaped. */
struct probe_text {
    const char *ptr;
    volatile VALUE owner; /* pins the String that ptr points into */
    char buf[512];
};

/* The arguments that most probes start with. */
struct probe_place {
    struct probe_text klass, method, path;
    int line;
};

/* The encoding in which to read str.  Bytes that ASCII could be among are taken for UTF-8. */
static rb_encoding *
probe_reading(VALUE str)
{
    rb_encoding *enc = rb_enc_from_index(ENCODING_GET(str));

    return enc && rb_enc_mbminlen(enc) > 1 && !rb_enc_dummy_p(enc) ? enc : rb_utf8_encoding();
}

/* The length of the character at p, or 0 if there is none. */
static int
probe_char_length(const char *p, const char *end, rb_encoding *enc)
{
    const int length = rb_enc_precise_mbclen(p, end, enc);

    return MBCLEN_CHARFOUND_P(length) ? MBCLEN_CHARFOUND_LEN(length) : 0;
}

/* Whether str is a C string in UTF-8 as it stands.  This also brings its page in for a tracer. */
static bool
probe_plain_p(VALUE str)
{
    const char *p = RSTRING_PTR(str), *const end = RSTRING_END(str);

    if (memchr(p, '\0', end - p + 1) != end) return false;
    if (ENC_CODERANGE(str) == ENC_CODERANGE_7BIT) return true;
    if (probe_reading(str) != rb_utf8_encoding()) return false;

    while (p < end) {
        const int length = ISASCII(*p) ? 1 : probe_char_length(p, end, rb_utf8_encoding());
        if (!length) return false;
        p += length;
    }
    return true;
}

/* Adds to what text->buf holds. */
static void
probe_text_add(struct probe_text *text, const char *literal)
{
    strlcat(text->buf, literal, sizeof(text->buf));
}

/* Adds str as UTF-8, with \xNN for a NUL and for each byte that is part of no character. */
static void
probe_text_add_string(struct probe_text *text, VALUE str)
{
    const size_t escape_size = sizeof("\\xNN"); /* also room for any one character */
    const size_t limit = sizeof(text->buf) - sizeof(">>") - escape_size;
    rb_encoding *const enc = probe_reading(str);
    size_t used = strlen(text->buf);

    for (const char *p = RSTRING_PTR(str), *end = RSTRING_END(str); p < end && used <= limit;) {
        const int length = probe_char_length(p, end, enc);
        const unsigned int code = length ? rb_enc_mbc_to_codepoint(p, end, enc) : 0;

        if (code) {
            used += rb_enc_mbcput(code, text->buf + used, rb_utf8_encoding());
        }
        else {
            used += snprintf(text->buf + used, escape_size, "\\x%02X", (unsigned char)*p);
        }
        p += length ? length : 1;
    }
    text->buf[used] = '\0';
}

/* A tracer cannot read a page that the process has never touched, so literals are copied. */
static void
probe_text_literal(struct probe_text *text, const char *literal)
{
    strlcpy(text->buf, literal, sizeof(text->buf));
    text->ptr = text->buf;
}

static void
probe_text_string(struct probe_text *text, VALUE str)
{
    if (!RTEST(str)) {
        probe_text_literal(text, "");
        return;
    }

    if (probe_plain_p(str)) {
        text->owner = str;
        text->ptr = RSTRING_PTR(str);
    }
    else {
        probe_text_literal(text, "");
        probe_text_add_string(text, str);
    }
}

static bool
probe_singleton_class_p(VALUE klass)
{
    return RB_TYPE_P(klass, T_CLASS) && FL_TEST_RAW(klass, FL_SINGLETON);
}

/* The class or module whose singleton class klass is, or nil. */
static VALUE
probe_attached_module(VALUE klass)
{
    if (!probe_singleton_class_p(klass)) return Qnil;

#ifdef RCLASS_ATTACHED_OBJECT
    const VALUE obj = RCLASS_ATTACHED_OBJECT(klass);
#else
    const VALUE obj = rb_attr_get(klass, id__attached__);
#endif
    /* Not the VM's FrozenCore, which is a T_ICLASS: the GC may have freed its name. */
    return RB_TYPE_P(obj, T_CLASS) || RB_TYPE_P(obj, T_MODULE) ? obj : Qnil;
}

/* The module whose name klass goes by, and whether klass is its singleton class. */
ALWAYS_INLINE(static VALUE probe_named_module(VALUE klass, bool *metaclass));
static inline VALUE
probe_named_module(VALUE klass, bool *metaclass)
{
    if (RB_TYPE_P(klass, T_ICLASS) && RBASIC_CLASS(klass)) klass = RBASIC_CLASS(klass);

    *metaclass = false;
    if (!probe_singleton_class_p(klass)) return klass;

    const VALUE attached = probe_attached_module(klass);
    *metaclass = !NIL_P(attached);
    if (*metaclass) return attached;

    const VALUE real = rb_class_real(klass);
    return real ? real : klass;
}

/* Adds the name of klass, or its address as Module#inspect would. */
static void
probe_text_add_class(struct probe_text *text, VALUE klass, bool mark_metaclass)
{
    bool metaclass;
    const VALUE mod = probe_named_module(klass, &metaclass), name = rb_class_path_cached(mod);
    char address[sizeof("#<Module:0x>") + 2 * sizeof(VALUE)];

    if (metaclass && mark_metaclass) probe_text_add(text, "#<Class:");
    if (RTEST(name)) {
        probe_text_add_string(text, name);
    }
    else {
        snprintf(address, sizeof(address), "#<%s:%p>",
                 RB_TYPE_P(mod, T_MODULE) ? "Module" : "Class", (void *)mod);
        probe_text_add(text, address);
    }
    if (metaclass && mark_metaclass) probe_text_add(text, ">");
}

/* False if mod is no refinement.  Making one has interned both names, so nothing is allocated. */
static bool
probe_text_refinement(struct probe_text *text, VALUE mod)
{
    if (!RB_TYPE_P(mod, T_MODULE) || !FL_TEST_RAW(mod, RMODULE_IS_REFINEMENT)) return false;

    const VALUE refined = rb_attr_get(mod, rb_intern("__refined_class__"));
    const VALUE holder = rb_attr_get(mod, rb_intern("__defined_at__"));
    if (NIL_P(refined) || NIL_P(holder)) return false;

    probe_text_literal(text, "#<refinement:");
    probe_text_add_class(text, refined, true);
    probe_text_add(text, "@");
    probe_text_add_class(text, holder, true);
    probe_text_add(text, ">");
    return true;
}

/*
 * The singleton class of a module A is "#<Class:A>" if mark_metaclass, else "A".  That of any
 * other object goes by the name of the object's class, since there may be millions of them.
 */
static void
probe_text_class(struct probe_text *text, VALUE klass, bool mark_metaclass)
{
    bool metaclass;
    const VALUE mod = probe_named_module(klass, &metaclass), name = rb_class_path_cached(mod);
    const bool marked = metaclass && mark_metaclass;

    if (!marked && probe_text_refinement(text, mod)) return;
    if (!marked && RTEST(name)) {
        probe_text_string(text, name);
    }
    else {
        probe_text_literal(text, "");
        probe_text_add_class(text, klass, mark_metaclass);
    }
}

/* Fills in the method, and the innermost place in Ruby code. */
static void
probe_place_locate(struct probe_place *place, const rb_execution_context_t *ec, ID mid)
{
    const rb_control_frame_t *cfp = rb_vm_get_ruby_level_next_cfp(ec, ec->cfp);

    probe_text_string(&place->method, mid ? rb_id2str(mid) : Qnil);
    probe_text_string(&place->path, cfp ? rb_iseq_path(cfp->iseq) : Qnil);
    place->line = cfp ? rb_vm_get_sourceline(cfp) : 0;
}
