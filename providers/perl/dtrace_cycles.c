/*    dtrace_cycles.c
 *
 *    You may distribute under the terms of either the GNU General Public
 *    License or the Artistic License, as specified in the README file.
 *
 * Finds the cycles among the values that no root reaches, and ends the search
 * for holders.
 * Included by dtrace_probes.c.
 */

#if defined(PERL_DTRACE_METER) && PERL_DTRACE_HAS_JOBS

/* Spells the cycle that CLOSING ends, from its least step, so that all cycles
 * of one shape have one text. */

static void
S_hunt_spell_cycle(const dtrace_hunt *hunt, const dtrace_edge *closing,
                   char *path)
{
    char texts[DTRACE_MOST_STEPS][METER_TEXT_MAX], buffer[DTRACE_TEXT_MAX];
    SV *values[DTRACE_MOST_STEPS];
    const dtrace_step *step = DTRACE_STEP(hunt, hunt->open);
    const dtrace_edge *edge = closing;
    int count = 0, first = 0, i;
    bool is_whole = FALSE;

    while (count < DTRACE_MOST_STEPS && !is_whole) {
        *texts[count] = '\0';
        S_path_add_step(texts[count], values[count] = step->edge.to, edge);
        if (SvOBJECT(values[count]) != SvOBJECT(values[first])
                ? cBOOL(SvOBJECT(values[count]))
                : strcmp(texts[count], texts[first]) < 0)
            first = count;
        count++;
        edge = &step->edge;
        is_whole = edge->to == closing->to;
        step = is_whole ? NULL : DTRACE_STEP(hunt, step->parent);
    }
    first = is_whole ? first : count - 1;
    *path = '\0';
    for (i = 0; i < count; i++) {
        S_path_add(path, texts[(first + count - i) % count]);
        S_path_add(path, " -> ");
    }
    S_path_add(path, is_whole ? S_memory_class(values[first], buffer) : "...");
}

static uint32_t
S_hunt_cycle_holder(dtrace_hunt *hunt, const dtrace_edge *closing)
{
    char path[METER_TEXT_MAX];
    struct meter_entry *known;
    const Size_t at = hunt->texts.used;

    S_hunt_spell_cycle(hunt, closing, path);
    known = meter_entry_for(
        &hunt->cycles,
        INT2PTR(const void *, meter_mix_bytes(0, path, strlen(path))));
    if (known && !known->weight
        && meter_extend(&hunt->texts, strlen(path) + 1)) {
        Copy(path, hunt->texts.start + at, strlen(path), char);
        known->weight = meter_holder(&hunt->search, 0, DTRACE_BY_CYCLE, 0, at);
    }
    hunt->search.failed |= !known || !known->weight;
    return known ? known->weight : 0;
}

/* An edge to a value that has been entered and not left closes a cycle. */

static void
S_hunt_descend(pTHX_ void *context, const dtrace_edge *edge)
{
    dtrace_hunt *const hunt = (dtrace_hunt *)context;
    dtrace_step *step;

    PERL_UNUSED_CONTEXT;
    if (hunt->search.failed || meter_has_seen(&hunt->search, edge->to)
        || meter_has_seen(&hunt->left, edge->to))
        return;
    if (meter_has_seen(&hunt->entered, edge->to))
        meter_visit(&hunt->search, edge->to, S_hunt_cycle_holder(hunt, edge));
    else if ((step =
                  (dtrace_step *)meter_extend(&hunt->steps, sizeof(*step)))) {
        step->edge = *edge;
        step->parent = hunt->open;
        step->is_open = FALSE;
    }
    else
        hunt->search.failed = TRUE;
}

static void
S_hunt_cycles_from(pTHX_ dtrace_hunt *hunt, SV *start)
{
    const dtrace_edge edge = { start, NULL, NULL };

    hunt->open = 0;
    S_hunt_descend(aTHX_ hunt, &edge);
    while (hunt->steps.used && !hunt->search.failed) {
        dtrace_step *step;

        hunt->open = (uint32_t)(hunt->steps.used / sizeof(*step));
        step = DTRACE_STEP(hunt, hunt->open);
        if (step->is_open)
            meter_see(&hunt->left, step->edge.to);
        if (step->is_open || meter_has_seen(&hunt->search, step->edge.to)
            || !meter_see(&hunt->entered, step->edge.to))
            hunt->steps.used -= sizeof(*step);
        else {
            step->is_open = TRUE;
            S_memory_follow(aTHX_ step->edge.to, S_hunt_descend, hunt);
            S_hunt_spread(aTHX_ hunt);
        }
        hunt->search.failed |= hunt->entered.failed | hunt->left.failed;
    }
}

static void
S_memory_find_holders(pTHX_ struct meter_lane *lane, dtrace_memory *memory)
{
    dtrace_hunt hunt;
    SV *arena, *sv;

    Zero(&hunt, 1, dtrace_hunt);
    hunt.memory = memory;
    meter_search_begin(&hunt.search);
    meter_search_begin(&hunt.entered);
    meter_search_begin(&hunt.left);
    S_hunt_from_roots(aTHX_ & hunt);
    DTRACE_EACH_VALUE(arena, sv)
    {
        if (SvTYPE(sv) >= SVt_PVMG)
            S_hunt_cycles_from(aTHX_ & hunt, sv);
    }
    hunt.search.current.holder =
        meter_holder(&hunt.search, 0, DTRACE_BY_TEXT, 0,
                     PTR2UV("(Perl itself, or an XS module)"));
    DTRACE_EACH_VALUE(arena, sv)
    {
        if (!hunt.search.failed
            && (SvTYPE(sv) >= SVt_PVMG || S_memory_is_large_string(sv))
            && !meter_has_seen(&hunt.search, sv))
            S_hunt_retain(&hunt, sv);
    }
    hunt.perl = DTRACE_OWNER;
    meter_name_holders(lane, &memory->findings, &hunt.search, S_hunt_spell,
                       &hunt);
    hunt.entered.failed = hunt.left.failed = FALSE;
    meter_search_end(&hunt.search);
    meter_search_end(&hunt.entered);
    meter_search_end(&hunt.left);
    meter_discard(&hunt.steps);
    meter_discard(&hunt.texts);
    meter_empty(&hunt.cycles);
}

#endif

/*
 * ex: set ts=8 sts=4 sw=4 et:
 */
