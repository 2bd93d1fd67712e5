/* JSON Lines: an object per line. The first object's keys play the part of a header. */
#include "schema.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static json_t *load_object(LkText line, GError **error)
{
    json_error_t fault;
    json_t *value =
        json_loadb(line.data, line.length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);
    if (json_is_object(value))
        return value;
    lk_fail(error, LK_ERROR_DATA, "not a JSON object%s%s", value ? "" : ": ",
            value ? "" : fault.text);
    json_decref(value);
    return NULL;
}

Study study_jsonl(Schema *schema, Sample sample, GError **error)
{
    LkText rest = span_trim(sample.lines);
    g_autoptr(json_t) object = load_object(span_take_until(&rest, '\n'), error);
    if (!object) {
        g_prefix_error(error, "%s:1: ", schema->layout.name);
        return STUDY_FAILED;
    }
    g_auto(Cells) keys;
    cells_init(&keys);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        cells_add(&keys, span_of(key));
    cells_add(&keys, span_of(schema->options->hint_column ? schema->options->hint_column : "hint"));
    schema_name_columns(schema, keys.cells, keys.count);
    if (schema_find_columns(schema, keys.cells, keys.count, error))
        return STUDY_DONE;
    g_prefix_error(error, "%s:1: ", schema->layout.name);
    return STUDY_FAILED;
}

static LkText get(const Schema *schema, Cells *cells, json_t *object, int column)
{
    json_t *value = column == NO_COLUMN ? NULL : json_object_get(object, schema->columns[column]);
    return span_trim(
        cells_keep(cells, (LkText){json_string_value(value), json_string_length(value)}));
}

gboolean parse_jsonl_row(const Schema *schema, Cells *cells, Record *record, GError **error)
{
    g_autoptr(json_t) object = load_object(record->row->bytes, error);
    if (!object)
        return FALSE;
    record->text = get(schema, cells, object, schema->text_column);
    record->row->label = get(schema, cells, object, schema->label_column);
    record->hint = get(schema, cells, object, schema->hint_column);
    return TRUE;
}
