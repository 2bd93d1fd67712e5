/* lidkit languages: lists and searches a model's languages. */
#include "render/terminal.h"

static void draw_languages(Screen *screen, const json_t *document)
{
    const json_t *languages = json_object_get(document, "languages");
    gboolean tells_of_data = json_object_get(json_array_get(languages, 0), "learned_from") != NULL;
    g_autoptr(json_t) table =
        table_of_objects("", languages,
                         COLUMNS("label", "iso639-3", "name", "scripts",
                                 tells_of_data ? "learned_from" : NULL, "words"));
    screen->all = TRUE;
    draw_table(screen, table);
}

static gboolean list_languages(const Invocation *call, GError **error)
{
    g_autofree char *word = call->operand_count ? g_strjoinv(" ", (char **)call->operands) : NULL;
    g_autofree char *json = lk_languages_describe(call->languages, word);
    g_autoptr(json_t) found = parse_document(json, error);
    if (found && !call->json && json_array_size(json_object_get(found, "languages")) == 0)
        return lk_fail(error, LK_ERROR_CONFIG,
                       "the model has no language with the code or name '%s'", word);
    return found && print_document(call, json, draw_languages, error);
}

const Command languages_command = {
    .name = "languages",
    .summary = "list or search a model's languages",
    .operands = "[WORD...]",
    .max_operands = ANY_NUMBER,
    .examples = "  lidkit languages\n"
                "  lidkit languages quechua\n"
                "  lidkit languages -m mine.lidkit --json deu\n",
    .shared_flags = FLAGS_MODEL,
    .run = list_languages,
};
