/* GKeyFile keeps no line numbers and merges repeated keys and sections silently, so the lines of a
 * config are read here. */
#include "config.h"

#include "core/base/files.h"
#include "core/base/names.h"

#include <stdio.h>
#include <string.h>

static const char *const unnamed_kinds[] = {"data", "pipeline", "sweep", NULL};
static const char *const kinds[] = {"data",       "pipeline",    "sweep",    "preprocessor",
                                    "featurizer", "classifier",  "combiner", "evaluator",
                                    "model",      "predictions", NULL};

static void free_entry(void *data)
{
    LkEntry *entry = data;
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry->place);
    g_free(entry->folder);
    g_bytes_unref(entry->in_memory);
    g_free(entry);
}

static void free_section(void *data)
{
    LkSection *section = data;
    g_free(section->kind);
    g_free(section->name);
    g_free(section->place);
    g_ptr_array_unref(section->entries);
    g_free(section);
}

void lk_config_free(LkConfig *config)
{
    g_free(config->origin);
    g_ptr_array_unref(config->sections);
    g_ptr_array_unref(config->problems);
    g_free(config);
}

static LkConfig *new_config(const char *origin)
{
    LkConfig *config = g_new0(LkConfig, 1);
    config->origin = g_strdup(origin);
    config->sections = g_ptr_array_new_with_free_func(free_section);
    config->problems = lk_problems_new();
    return config;
}

static LkSection *add_section(LkConfig *config, const char *kind, const char *name,
                              const char *place)
{
    LkSection *section = g_new(LkSection, 1);
    *section = (LkSection){.kind = g_strdup(kind),
                           .name = g_strdup(name),
                           .place = g_strdup(place),
                           .entries = g_ptr_array_new_with_free_func(free_entry)};
    g_ptr_array_add(config->sections, section);
    return section;
}

static void add_entry(LkSection *section, const char *key, const char *value, const LkEntry *like)
{
    LkEntry *entry = g_new(LkEntry, 1);
    *entry = (LkEntry){.key = g_ascii_strdown(key, -1),
                       .value = g_strdup(value),
                       .place = g_strdup(like->place),
                       .folder = g_strdup(like->folder),
                       .in_memory = like->in_memory ? g_bytes_ref(like->in_memory) : NULL};
    g_ptr_array_add(section->entries, entry);
}

LkSection *lk_config_section(const LkConfig *config, const char *name)
{
    for (guint i = 0; i < config->sections->len; i++) {
        LkSection *section = config->sections->pdata[i];
        if (g_ascii_strcasecmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

const char **lk_config_section_names(const LkConfig *config)
{
    const char **names = g_new0(const char *, config->sections->len + 1);
    for (guint i = 0; i < config->sections->len; i++)
        names[i] = ((const LkSection *)config->sections->pdata[i])->name;
    return names;
}

LkEntry *lk_section_entry(const LkSection *section, const char *key)
{
    for (guint i = 0; section && i < section->entries->len; i++) {
        LkEntry *entry = section->entries->pdata[i];
        if (g_ascii_strcasecmp(entry->key, key) == 0)
            return entry;
    }
    return NULL;
}

char *lk_section_header(const LkSection *section)
{
    return g_strv_contains(unnamed_kinds, section->name)
               ? g_strdup_printf("[%s]", section->kind)
               : g_strdup_printf("[%s %s]", section->kind, section->name);
}

void lk_problem(GPtrArray *problems, const LkSection *section, const char *key, const char *format,
                ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const LkEntry *entry = key ? lk_section_entry(section, key) : NULL;
    g_autofree char *header = lk_section_header(section);
    lk_problem_at(problems, entry ? entry->place : section->place, "%s %s%s%s", header,
                  key ? key : "", key ? ": " : "", message);
}

/* ---- Values ---- */

/* Just past the quoted piece that starts at `at`, or `at` itself if none does. */
static const char *skip_quoted(const char *at)
{
    const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    return closing ? closing + 1 : at;
}

char *lk_value_unquote(const char *value)
{
    const char *end = skip_quoted(value);
    return end > value && *end == '\0' ? g_strndup(value + 1, end - value - 2) : g_strdup(value);
}

GStrv lk_value_split(const char *value, char separator)
{
    g_autoptr(GStrvBuilder) pieces = g_strv_builder_new();
    for (const char *at = value;; at++) {
        const char *start = at + strspn(at, " \t");
        at = skip_quoted(start);
        at += strcspn(at, (char[]){separator, '\0'});
        g_autofree char *piece = g_strndup(start, at - start);
        g_strv_builder_add(pieces, g_strchomp(piece));
        if (*at == '\0')
            return g_strv_builder_end(pieces);
    }
}

/* A comment starts at a "#" or ";" that follows white space and is outside quotes. */
static char *cut_comment(char *value)
{
    for (char *at = g_strchug(value); *at; at++) {
        gboolean starts_word = at == value || g_ascii_isspace(at[-1]);
        if (starts_word && at > value && (*at == '#' || *at == ';'))
            *at-- = '\0';
        else if (starts_word && skip_quoted(at) > at)
            at += skip_quoted(at) - at - 1;
    }
    return g_strchomp(value);
}

/* ---- Parsing ---- */

/* Takes "kind name". Returns the new section, or NULL after noting why there is none. */
static LkSection *open_section(LkConfig *config, char *header, const char *place)
{
    size_t kind_length = strcspn(header, " \t");
    g_autofree char *kind = g_ascii_strdown(header, (gssize)kind_length);
    const char *given_name = g_strchug(header + kind_length);
    const char *name = *given_name ? given_name : kind;
    g_autofree char *suggestion = lk_suggest(kind, kinds);
    g_autofree char *lower_name = g_ascii_strdown(name, -1);
    const LkSection *earlier = lk_config_section(config, name);

    if (!g_strv_contains(kinds, kind))
        lk_problem_at(config->problems, place, "'%s' is not a kind of section%s", kind, suggestion);
    else if (!*given_name && !g_strv_contains(unnamed_kinds, kind))
        lk_problem_at(config->problems, place, "[%s] needs a name, as in [%s mine]", kind, kind);
    else if (*given_name && (g_str_equal(kind, "pipeline") || g_str_equal(kind, "sweep")))
        lk_problem_at(config->problems, place, "[%s] takes no name", kind);
    else if (*given_name && (!lk_is_name(name) || g_strv_contains(unnamed_kinds, lower_name)))
        lk_problem_at(config->problems, place,
                      "'%s' cannot name a section: use letters, digits, '-' and '_', and not "
                      "data, pipeline or sweep",
                      name);
    else if (earlier)
        lk_problem_at(config->problems, place, "the name '%s' is already used at %s", name,
                      earlier->place);
    else
        return add_section(config, kind, name, place);
    return NULL;
}

static LkSection *parse_header(LkConfig *config, char *line, const char *place)
{
    if (!g_str_has_suffix(cut_comment(line), "]")) {
        lk_problem_at(config->problems, place, "a section's header must end in ']'");
        return NULL;
    }
    line[strlen(line) - 1] = '\0';
    return open_section(config, g_strstrip(line + 1), place);
}

static void parse_entry(LkConfig *config, LkSection *section, char *line, const LkEntry *like)
{
    char *equals = strchr(line, '=');
    if (!equals || equals == line) {
        lk_problem_at(config->problems, like->place, "expected 'key = value', not '%.60s'", line);
        return;
    }
    *equals = '\0';
    const LkEntry *earlier = lk_section_entry(section, g_strchomp(line));
    if (earlier)
        lk_problem(config->problems, section, line, "is set again at %s", like->place);
    else
        add_entry(section, line, cut_comment(equals + 1), like);
}

static gboolean parse_lines(LkConfig *config, GStrv lines, const char *folder, GError **error)
{
    LkSection *section = NULL;
    gboolean has_header = FALSE;
    for (size_t i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (*line == '\0' || *line == '#' || *line == ';')
            continue;
        g_autofree char *place = g_strdup_printf("%s:%zu", config->origin, i + 1);
        if (*line == '[') {
            section = parse_header(config, line, place);
            has_header = TRUE;
        } else if (section) {
            parse_entry(config, section, line,
                        &(LkEntry){.place = place, .folder = (char *)folder});
        } else if (!has_header) {
            lk_problem_at(config->problems, place,
                          "'%.60s' is before the first [section]; start a comment with '#'", line);
        }
        if (config->sections->len > LK_MAX_SECTIONS)
            return lk_fail(error, LK_ERROR_LIMIT, "%s: a config holds at most %d sections", place,
                           LK_MAX_SECTIONS);
        if (section && section->entries->len > LK_MAX_KEYS)
            return lk_fail(error, LK_ERROR_LIMIT, "%s: a section holds at most %d keys", place,
                           LK_MAX_KEYS);
    }
    return TRUE;
}

static gboolean check_text(LkText text, const char *origin, GError **error)
{
    if (text.length > LK_MAX_CONFIG_BYTES)
        return lk_fail(error, LK_ERROR_LIMIT, "%s: a config holds at most %u bytes", origin,
                       LK_MAX_CONFIG_BYTES);
    const char *fault;
    if (g_utf8_validate_len(text.data, text.length, &fault))
        return TRUE;
    size_t line = 1;
    for (const char *at = text.data; at < fault; at++)
        line += *at == '\n';
    return lk_fail(error, LK_ERROR_CONFIG,
                   "%s:%zu: this is not UTF-8 text; save the config with the encoding UTF-8",
                   origin, line);
}

LkConfig *lk_config_parse_from(LkText text, const char *origin, const char *folder, GError **error)
{
    if (!check_text(text, origin, error))
        return NULL;
    g_autoptr(GString) contents = g_string_new_len(text.data, (gssize)text.length);
    if (g_str_has_prefix(contents->str, "\uFEFF"))
        g_string_erase(contents, 0, 3);
    g_auto(GStrv) lines =
        g_strsplit_set(contents->str, strchr(contents->str, '\n') ? "\n" : "\r", -1);
    g_autoptr(LkConfig) config = new_config(origin);
    return parse_lines(config, lines, folder, error) ? g_steal_pointer(&config) : NULL;
}

LkConfig *lk_config_parse(const char *text, GError **error)
{
    return lk_config_parse_from((LkText){text, strlen(text)}, "config", ".", error);
}

LkConfig *lk_config_read(const char *path, GError **error)
{
    /* One byte past the limit is enough to refuse a file, however long it is. */
    g_autofree char *text = g_malloc(LK_MAX_CONFIG_BYTES + 1);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, LK_MAX_CONFIG_BYTES + 1, file) : 0;
    gboolean is_read = file && !ferror(file);
    if (!is_read)
        lk_fail_on_file(error, "read", path);
    if (file)
        fclose(file);
    if (!is_read)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(path);
    LkConfig *config = lk_config_parse_from((LkText){text, length}, path, folder, error);
    if (config)
        config->is_file = TRUE;
    return config;
}

/* ---- Changing ---- */

LkConfig *lk_config_copy(const LkConfig *config)
{
    LkConfig *copy = new_config(config->origin);
    copy->is_saved = config->is_saved;
    for (guint i = 0; i < config->sections->len; i++) {
        const LkSection *section = config->sections->pdata[i];
        LkSection *twin = add_section(copy, section->kind, section->name, section->place);
        for (guint j = 0; j < section->entries->len; j++) {
            const LkEntry *entry = section->entries->pdata[j];
            add_entry(twin, entry->key, entry->value, entry);
        }
    }
    return copy;
}

static void remove_entry(LkSection *section, const char *key)
{
    LkEntry *entry = lk_section_entry(section, key);
    if (entry)
        g_ptr_array_remove(section->entries, entry);
}

gboolean lk_config_put(LkConfig *config, const char *path, const char *value, const LkEntry *like,
                       GError **error)
{
    const char *dot = strchr(path, '.');
    if (!dot || dot[1] == '\0')
        return lk_fail(error, LK_ERROR_CONFIG, "'%s' is not of the form NAME.KEY", path);
    g_autofree char *name = g_strndup(path, dot - path);
    LkSection *section = lk_config_section(config, name);
    if (!section && g_strv_contains(unnamed_kinds, name))
        section = add_section(config, name, name, like->place);
    if (!section) {
        g_autofree const char **names = lk_config_section_names(config);
        g_autofree char *suggestion = lk_suggest(name, names);
        return lk_fail(error, LK_ERROR_CONFIG,
                       "%s has no section named '%s'%s (--set KIND.NAME.KEY=VALUE adds one)",
                       config->origin, name, suggestion);
    }
    remove_entry(section, dot + 1);
    add_entry(section, dot + 1, value, like);
    /* A key that is given one value is not swept. */
    remove_entry(lk_config_section(config, "sweep"), path);
    return TRUE;
}

/* Takes the kind off "KIND.NAME.KEY", and adds that section unless it is there. NULL on a fault. */
static const char *add_if_new(LkConfig *config, const char *path)
{
    g_auto(GStrv) parts = g_strsplit_set(path, ". ", 3);
    if (g_strv_length(parts) < 3 || g_str_equal(parts[0], "sweep"))
        return path;
    const LkSection *section = lk_config_section(config, parts[1]);
    g_autofree char *header = g_strconcat(parts[0], " ", parts[1], NULL);
    gboolean is_there = section && g_ascii_strcasecmp(section->kind, parts[0]) == 0;
    return is_there || open_section(config, header, "--set") ? path + strlen(parts[0]) + 1 : NULL;
}

gboolean lk_config_set(LkConfig *config, const char *assignment, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(assignment, "=", 2);
    if (g_strv_length(sides) != 2 || strpbrk(assignment, "\r\n"))
        return lk_fail(error, LK_ERROR_CONFIG, "'%s' is not one line of the form NAME.KEY=VALUE",
                       assignment);
    /* Quotes keep what looks like a comment when the config is written out again. */
    g_autofree char *uncommented = cut_comment(g_strdup(g_strstrip(sides[1])));
    const char *quote = g_str_equal(uncommented, sides[1]) ? ""
                        : strchr(sides[1], '"')            ? "'"
                                                           : "\"";
    g_autofree char *value = g_strconcat(quote, sides[1], quote, NULL);
    const char *path = add_if_new(config, g_strstrip(sides[0]));
    if (!path)
        return lk_problems_check(config->problems, error);
    return lk_config_put(config, path, value, &(LkEntry){.place = "--set", .folder = "."}, error);
}
