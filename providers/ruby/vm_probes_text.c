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

/* The length of the character at p, or 0 if that is not UTF-8. */
static int
probe_char_length(const char *p, const char *end)
{
    if (ISASCII(*p)) return 1;

    const int length = rb_enc_precise_mbclen(p, end, rb_utf8_encoding());
    return MBCLEN_CHARFOUND_P(length) ? MBCLEN_CHARFOUND_LEN(length) : 0;
}

static bool
probe_utf8_p(VALUE str)
{
    if (ENC_CODERANGE(str) == ENC_CODERANGE_7BIT) return true;

    for (const char *p = RSTRING_PTR(str), *end = RSTRING_END(str); p < end;) {
        const int length = probe_char_length(p, end);
        if (!length) return false;
        p += length;
    }
    return true;
}

/* Copies str between two short affixes, with \xNN for each byte that is not UTF-8. */
static void
probe_text_compose(struct probe_text *text, const char *prefix, VALUE str, const char *suffix)
{
    const size_t escape_size = sizeof("\\xNN"); /* also room for any one character */
    const size_t limit = sizeof(text->buf) - strlen(suffix) - escape_size;
    size_t used = strlcpy(text->buf, prefix, sizeof(text->buf));

    for (const char *p = RSTRING_PTR(str), *end = RSTRING_END(str); p < end && used <= limit;) {
        const int length = probe_char_length(p, end);
        if (length) {
            memcpy(text->buf + used, p, length);
            used += length;
            p += length;
        }
        else {
            used += snprintf(text->buf + used, escape_size, "\\x%02X", (unsigned char)*p++);
        }
    }
    strlcpy(text->buf + used, suffix, sizeof(text->buf) - used);
    text->ptr = text->buf;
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

    const volatile char *ptr = RSTRING_PTR(str);
    (void)ptr[0]; /* it may point at a literal */
    if (ptr[RSTRING_LEN(str)] == '\0' && probe_utf8_p(str)) {
        text->owner = str;
        text->ptr = RSTRING_PTR(str);
    }
    else {
        probe_text_compose(text, "", str, "");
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

static void
probe_text_module(struct probe_text *text, VALUE mod, bool metaclass)
{
    const char *prefix = metaclass ? "#<Class:" : "", *suffix = metaclass ? ">" : "";
    const VALUE name = rb_class_path_cached(mod);

    if (!RTEST(name)) {
        snprintf(text->buf, sizeof(text->buf), "%s#<%s:%p>%s", prefix,
                 RB_TYPE_P(mod, T_MODULE) ? "Module" : "Class", (void *)mod, suffix);
        text->ptr = text->buf;
    }
    else if (metaclass) {
        probe_text_compose(text, prefix, name, suffix);
    }
    else {
        probe_text_string(text, name);
    }
}

/* The module whose name klass goes by, and whether klass is its singleton class. */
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

/*
 * The singleton class of a module A is "#<Class:A>" if mark_metaclass, else "A".  That of any
 * other object goes by the name of the object's class, since there may be millions of them.
 */
static void
probe_text_class(struct probe_text *text, VALUE klass, bool mark_metaclass)
{
    bool metaclass;
    const VALUE mod = probe_named_module(klass, &metaclass);

    probe_text_module(text, mod, metaclass && mark_metaclass);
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
