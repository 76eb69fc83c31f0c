/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * meter_wishes.c - which subs and methods the tracer wants as spans.
 *
 * Included from meter.c.  The tracer includes it too, so that both sides match
 * names alike.
 */

enum meter_wish {
    METER_WISH_LEAST,
    METER_WISH_KEEP,
    METER_WISH_KEY,
    METER_WISH_PATTERNS
};

enum meter_likeness { METER_UNLIKE, METER_NEAR, METER_MATCH };

#define METER_LOWER(c) ((c) >= 'A' && (c) <= 'Z' ? (c) + ('a' - 'A') : (c))

/* The start of a line, or the end of the text. */

METER_APART const char *
meter_wish(const char *wishes, int line)
{
    for (; line && *wishes; wishes++)
        line -= *wishes == '\n';
    return wishes;
}

/* A pattern ends at a newline.  Its stars stand for any text, and the case of
 * ASCII letters does not matter. */

static int
meter_fits(const char *pattern, const char *text)
{
    const char *star = NULL, *resume = NULL;

    while (*text) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = text;
        }
        else if (*pattern != '\n'
                 && METER_LOWER(*pattern) == METER_LOWER(*text)) {
            pattern++;
            text++;
        }
        else if (star) {
            pattern = star;
            text = ++resume;
        }
        else
            return 0;
    }
    pattern += strspn(pattern, "*");
    return !*pattern || *pattern == '\n';
}

static uint64_t
meter_letters(const char *text, size_t length)
{
    uint64_t letters = 0;

    while (length--)
        letters |= (uint64_t)1 << (METER_LOWER(text[length]) & 63);
    return letters;
}

/* A cheap test that lets through a slip of a letter or two. */

static int
meter_resembles(const char *one, size_t length, const char *other,
                size_t other_length)
{
    return length && length + 3 >= other_length && other_length + 3 >= length
           && __builtin_popcountl(meter_letters(one, length)
                                  ^ meter_letters(other, other_length))
                  <= 2;
}

/* LABEL is as the language writes it, and ends in NAME.  A pattern with no
 * package in it may match the name alone. */

METER_APART enum meter_likeness
meter_judge(const char *patterns, const char *label, const char *name)
{
    enum meter_likeness best = METER_UNLIKE;

    for (; *patterns; patterns = meter_wish(patterns, 1)) {
        const size_t length = strcspn(patterns, "\n");
        size_t start = length;

        while (start && !strchr(":#.", patterns[start - 1]))
            start--;
        if (meter_fits(patterns, label)
            || (!start && meter_fits(patterns, name)))
            return METER_MATCH;
        if (meter_resembles(patterns + start, length - start, name,
                            strlen(name))
            || meter_resembles(patterns, start, label, (size_t)(name - label)))
            best = METER_NEAR;
    }
    return best;
}
