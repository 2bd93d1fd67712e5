#include "lines.h"

static LkText line_at(const Lines *lines, size_t line)
{
    return g_array_index(lines->texts, LkText, line);
}

static Part *part_of(const Lines *lines, size_t line)
{
    for (guint i = 0; i < lines->parts->len; i++)
        if (g_array_index(lines->parts, Part, i).answer.index == lines->answers[line].index)
            return &g_array_index(lines->parts, Part, i);
    return NULL;
}

static int largest_first(const void *left, const void *right)
{
    const Part *first = left, *second = right;
    return (first->bytes < second->bytes) - (first->bytes > second->bytes);
}

static void cut_lines(LkText text, GArray *lines)
{
    const char *at = text.data, *end = at + text.length;
    for (const char *stop; (stop = memchr(at, '\n', end - at)) && stop + 1 < end; at = stop + 1)
        g_array_append_vals(lines, &(LkText){at, stop - at}, 1);
    g_array_append_vals(lines, &(LkText){at, end - at}, 1);
}

gboolean lines_label(Lines *lines, const Labeller *labeller, const LkBlock *block, size_t item,
                     GError **error)
{
    lines->texts = g_array_new(FALSE, FALSE, sizeof(LkText));
    lines->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    cut_lines(block->batch.texts[item], lines->texts);
    size_t count = lines->texts->len;
    lines->answers = g_new(LkAnswer, count);
    LkText hint = hint_of(labeller, &block->batch, item);
    g_autofree LkText *hints = hint.length ? g_new(LkText, count) : NULL;
    for (size_t line = 0; hints && line < count; line++)
        hints[line] = hint;
    LkBatch batch = {.count = count, .texts = (LkText *)lines->texts->data, .hints = hints};
    LkRequest request = request_for_block(labeller, block);
    if (!lk_model_label_lines(labeller->call->model, &batch, &request, lines->answers, error))
        return FALSE;
    for (size_t line = 0; line < count; line++) {
        if (!part_of(lines, line))
            g_array_append_vals(lines->parts, &(Part){.answer = lines->answers[line]}, 1);
        part_of(lines, line)->bytes += line_at(lines, line).length;
    }
    g_array_sort(lines->parts, largest_first);
    return TRUE;
}

void lines_clear(Lines *lines)
{
    g_array_unref(lines->texts);
    g_array_unref(lines->parts);
    g_free(lines->answers);
}

LkText lines_join_chosen(const Lines *lines, GString *room)
{
    g_string_truncate(room, 0);
    for (size_t line = 0; line < lines->texts->len; line++)
        if (part_of(lines, line)->is_chosen) {
            put_text(room, line_at(lines, line));
            put_byte(room, '\n');
        }
    return lk_text_trim((LkText){room->str, room->len});
}

void put_line_objects(GString *out, const LabelTexts *labels, const Lines *lines)
{
    put_byte(out, '[');
    for (size_t line = 0, start = out->len; line < lines->texts->len; line++) {
        LkText text = lk_text_trim(line_at(lines, line));
        if (!text.length)
            continue;
        put(out, out->len > start ? ", {\"text\": " : "{\"text\": ");
        put_json_string(out, text);
        put(out, ", ");
        put_answer_members(out, labels, &lines->answers[line], text, 0, "");
        put_byte(out, '}');
    }
    put_byte(out, ']');
}

void put_lines_cell(GString *out, const LabelTexts *labels, const Lines *lines,
                    const LkLayout *table)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t line = 0; line < lines->texts->len; line++) {
        put(cell, line ? " " : "");
        put_label(cell, labels, lines->answers[line].index, line_at(lines, line));
    }
    put_built_cell(out, cell, table);
}
