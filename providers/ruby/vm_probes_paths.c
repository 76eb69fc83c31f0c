/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * vm_probes_paths.c - the path to a holder, as text.
 *
 * Included from vm_probes_holders.c.  A path has the names of variables, modules and methods, and
 * no values.
 */

static void
probe_spell_id(struct probe_text *text, ID id)
{
    const VALUE name = rb_id2str(id);

    if (name) probe_text_add_string(text, name);
}

/* The method that a frame or environment belongs to, or else the label of its code. */
static void
probe_spell_scope(struct probe_text *text, const rb_iseq_t *iseq, const VALUE *ep)
{
    const rb_control_frame_t frame = {.iseq = iseq, .ep = ep};
    const rb_callable_method_entry_t *const me = rb_vm_frame_method_entry(&frame);

    probe_text_add(text, " in ");
    if (me) {
        probe_text_add_class(text, me->owner, false);
        probe_text_add(text, probe_singleton_class_p(me->owner) ? "." : "#");
        probe_spell_id(text, me->def->original_id);
    }
    else {
        probe_text_add_string(text, rb_iseq_label(iseq));
    }
}

static void
probe_spell_owner(struct probe_text *text, VALUE owner)
{
    probe_text_add(text, " in ");
    probe_text_add_class(text, probe_module_p(owner) ? owner : RBASIC_CLASS(owner), false);
}

/* With ALONE, the holder's parent does not follow, so the step says what has the variable. */
static void
probe_spell_step(struct probe_text *text, const struct meter_holder *holder, bool alone)
{
    const rb_control_frame_t *const cfp = (const rb_control_frame_t *)holder->owner;
    const rb_env_t *const env = (const rb_env_t *)holder->owner;
    const char *const title = (const char *)holder->owner;

    switch (holder->kind & PROBE_KIND_MASK) {
    case PROBE_CONSTANT:
        if (holder->owner != rb_cObject) {
            probe_text_add_class(text, holder->owner, false);
            probe_text_add(text, "::");
        }
        probe_spell_id(text, holder->name);
        break;
    case PROBE_VARIABLE:
        probe_spell_id(text, holder->name);
        if (alone) probe_spell_owner(text, holder->owner);
        break;
    case PROBE_CLOSED:
        probe_spell_id(text, holder->name);
        probe_spell_scope(text, env->iseq, env->ep);
        break;
    case PROBE_LOCAL:
        holder->name ? probe_spell_id(text, holder->name) : probe_text_add(text, "self");
        probe_spell_scope(text, cfp->iseq, cfp->ep);
        break;
    case PROBE_GLOBAL:
        probe_spell_id(text, holder->name);
        break;
    case PROBE_KEY:
        probe_text_add(text, title);
        probe_text_add(text, ":");
        probe_text_add_string(text, rb_sym2str(holder->name));
        probe_text_add(text, strchr(title, '[') ? "]" : ")");
        break;
    case PROBE_CODE:
        probe_text_add(text, "the methods of ");
        probe_text_add_class(text, holder->owner, false);
        break;
    default:
        probe_text_add(text, title);
    }
}

/* The middle of a long path is left out. */
static const char *
probe_spell_holder(const struct meter_search *search, const struct meter_holder *holder, char *path,
                   void *unused)
{
    struct probe_text text;

    probe_text_literal(&text, "");
    for (int steps = 1; holder->parent; steps++) {
        const bool cut = steps == PROBE_STEPS_SHOWN && holder->depth > 1;
        const bool direct = !cut && (holder->kind & (PROBE_DIRECT | PROBE_KIND_MASK)) ==
                                        (PROBE_DIRECT | PROBE_VARIABLE);

        probe_spell_step(&text, holder, !direct);
        probe_text_add(&text, direct ? " in " : ", held by ");
        do {
            holder = METER_HOLDER(search, holder->parent);
        } while (cut && holder->parent);
    }
    probe_spell_step(&text, holder, true);
    strlcpy(path, text.buf, METER_TEXT_MAX);
    return "";
}
