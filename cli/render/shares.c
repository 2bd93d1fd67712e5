#include "shares.h"

void put_shares(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                char between, char separator)
{
    for (const LkShare *share = shares->shares; share < shares->shares + shares->count; share++) {
        if (share > shares->shares)
            put_byte(out, separator);
        put_label(out, labels, share->index, lk_shares_text(shares, text, share->index));
        unsigned percent = (unsigned)(100 * share->share + 0.5);
        char digits[] = {between, '0' + percent / 100, '.', '0' + percent / 10 % 10,
                         '0' + percent % 10};
        put_text(out, (LkText){digits, sizeof digits});
    }
}

void put_shares_cell(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                     const LkLayout *table)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    put_shares(cell, labels, shares, text, '=', ' ');
    put_built_cell(out, cell, table);
}

static void put_spans(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text)
{
    Range range = {0};
    for (const LkSpan *span = shares->spans; span < shares->spans + shares->span_count; span++) {
        LkText own = {text.data + span->start, span->end - span->start};
        range = range_after(
            range.end, (LkText){text.data + range.end.byte, span->start - range.end.byte}, own);
        put(out, span > shares->spans ? ", {" : "{");
        put_answer_members(out, labels, &span->answer, own, 0, "");
        put_range(out, range);
        put_byte(out, '}');
    }
}

void put_share_members(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                       const char *prefix, gboolean with_spans)
{
    put_key(out, prefix, "label");
    put_label(out, labels, shares->shares->index,
              lk_shares_text(shares, text, shares->shares->index));
    put(out, ", ");
    put_key(out, prefix, "shares");
    for (const LkShare *share = shares->shares; share < shares->shares + shares->count; share++) {
        put(out, share > shares->shares ? ", {\"label\": " : "[{\"label\": ");
        put_label(out, labels, share->index, lk_shares_text(shares, text, share->index));
        put(out, ", \"share\": ");
        put_probability(out, (float)share->share);
        put_byte(out, '}');
    }
    put_byte(out, ']');
    if (!with_spans)
        return;
    put(out, ", ");
    put_key(out, prefix, "spans");
    put_byte(out, '[');
    put_spans(out, labels, shares, text);
    put_byte(out, ']');
}
