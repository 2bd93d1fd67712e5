#include "options.h"

#include "core/base/names.h"

#include <math.h>

size_t lk_option_field_size(LkOptionType type)
{
    switch (type) {
    case LK_OPTION_BOOL:
    case LK_OPTION_INT:
    case LK_OPTION_CHOICE:
        return sizeof(int);
    case LK_OPTION_REAL:
        return sizeof(double);
    case LK_OPTION_STRING:
        return sizeof(char *);
    case LK_OPTION_RANGE:
        return sizeof(LkRange);
    default:
        return sizeof(LkList);
    }
}

static gboolean is_bounded(const LkOption *option)
{
    return option->min != 0 || option->max != 0;
}

static void append_number(GString *text, const char *before, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%s%s", before,
                           g_ascii_formatd(digits, sizeof digits, "%.12g", number));
}

char *lk_option_accepts(const LkOption *option)
{
    static const char *const descriptions[] = {
        [LK_OPTION_BOOL] = "true or false",
        [LK_OPTION_INT] = "a whole number",
        [LK_OPTION_REAL] = "a number",
        [LK_OPTION_STRING] = "text",
        [LK_OPTION_CHOICE] = "",
        [LK_OPTION_RANGE] = "a number or a range such as 1-5, each",
        [LK_OPTION_NAMES] = "names with commas between",
        [LK_OPTION_INTS] = "whole numbers with commas between, each",
        [LK_OPTION_REALS] = "numbers with commas between, each",
        [LK_OPTION_WEIGHTS] = "a list such as a=2, b=0.5, each weight",
        [LK_OPTION_PATHS] = "paths with commas between",
    };
    GString *text = g_string_new(descriptions[option->type]);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        g_string_append_printf(text, "%s%s",
                               choice == option->choices ? ""
                               : choice[1]               ? ", "
                                                         : " or ",
                               *choice);
    if (!is_bounded(option)) {
        g_string_replace(text, ", each weight", "", 1);
        g_string_replace(text, ", each", "", 1);
        return g_string_free(text, FALSE);
    }
    append_number(text, option->above_min ? " above " : " from ", option->min);
    if (option->max < INT_MAX)
        append_number(text, option->above_min ? " and at most " : " to ", option->max);
    else if (!option->above_min)
        g_string_append(text, " up");
    return g_string_free(text, FALSE);
}

/* ---- One value ---- */

static void *keep(GPtrArray *allocations, void *allocation)
{
    g_ptr_array_add(allocations, allocation);
    return allocation;
}

static gboolean parse_number(const LkOption *option, const char *text, gboolean whole,
                             double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(*number) || strpbrk(text, "xX"))
        return FALSE;
    if (whole && (*number != floor(*number) || fabs(*number) > INT_MAX))
        return FALSE;
    if (option->above_min && *number <= option->min)
        return FALSE;
    return !is_bounded(option) || (*number >= option->min && *number <= option->max);
}

static gboolean parse_int(const LkOption *option, const char *text, int *field)
{
    double number;
    if (!parse_number(option, text, TRUE, &number))
        return FALSE;
    *field = (int)number;
    return TRUE;
}

static gboolean parse_choice(const char *const *choices, const char *text, int *field)
{
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(choices[i], text) == 0) {
            *field = i;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean parse_bool(const char *text, gboolean *field)
{
    int index;
    if (!parse_choice(LK_CHOICES("false", "true", "no", "yes", "off", "on", "0", "1"), text,
                      &index))
        return FALSE;
    *field = index % 2;
    return TRUE;
}

static gboolean parse_range(const LkOption *option, const char *text, LkRange *range)
{
    if (*text == '\0')
        return FALSE;
    const char *dash = strchr(text + 1, '-');
    g_autofree char *low = g_strchomp(g_strndup(text, dash ? (size_t)(dash - text) : strlen(text)));
    return parse_int(option, low, &range->min) &&
           parse_int(option, dash ? dash + 1 : low, &range->max) && range->min <= range->max;
}

static char *resolve_path(const char *path, const char *folder)
{
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    if (g_path_is_absolute(path) || g_str_equal(folder, ".") || g_str_equal(path, "-"))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

static gboolean parse_list_item(const LkOption *option, char *item, double *number)
{
    if (option->type == LK_OPTION_INTS || option->type == LK_OPTION_REALS)
        return parse_number(option, item, option->type == LK_OPTION_INTS, number);
    char *equals = option->type == LK_OPTION_WEIGHTS ? strrchr(item, '=') : NULL;
    *number = 1;
    if (equals) {
        *equals = '\0';
        g_strchomp(item);
    }
    return *item != '\0' && (!equals || parse_number(option, equals + 1, FALSE, number));
}

static gboolean parse_list(const LkOption *option, const char *value, const char *folder,
                           LkList *list, GPtrArray *allocations)
{
    g_auto(GStrv) items = lk_value_split(value, ',');
    size_t count = g_strv_length(items);
    count -= *items[count - 1] == '\0';
    const char **names = keep(allocations, g_new0(const char *, count + 1));
    double *numbers = keep(allocations, g_new0(double, count + 1));
    for (size_t i = 0; i < count; i++) {
        char *item = keep(allocations, lk_value_unquote(items[i]));
        if (!parse_list_item(option, item, &numbers[i]))
            return FALSE;
        names[i] =
            option->type == LK_OPTION_PATHS ? keep(allocations, resolve_path(item, folder)) : item;
    }
    *list = (LkList){.count = count, .names = names, .numbers = numbers};
    return count > 0 || !option->required;
}

static gboolean parse_field(const LkOption *option, const char *value, const char *folder,
                            void *field, GPtrArray *allocations)
{
    char *text = keep(allocations, lk_value_unquote(value));
    switch (option->type) {
    case LK_OPTION_BOOL:
        return parse_bool(text, field);
    case LK_OPTION_INT:
        return parse_int(option, text, field);
    case LK_OPTION_REAL:
        return parse_number(option, text, FALSE, field);
    case LK_OPTION_STRING:
        *(const char **)field = text;
        return TRUE;
    case LK_OPTION_CHOICE:
        return parse_choice(option->choices, text, field);
    case LK_OPTION_RANGE:
        return parse_range(option, text, field);
    default:
        return parse_list(option, value, folder, field, allocations);
    }
}

gboolean lk_option_parse(const LkOption *option, const char *value, const char *folder,
                         void *fields, GPtrArray *allocations, GError **error)
{
    if (parse_field(option, value, folder, (char *)fields + option->offset, allocations))
        return TRUE;
    g_autofree char *accepts = lk_option_accepts(option);
    g_autofree char *suggestion = option->choices ? lk_suggest(value, option->choices) : NULL;
    return lk_fail(error, LK_ERROR_CONFIG, "expected %s, not '%s'%s", accepts, value,
                   suggestion ? suggestion : "");
}

/* ---- A section ---- */

static void note_unknown_keys(const LkSection *section, const LkOptionTarget *targets,
                              GPtrArray *problems)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; targets->fields; targets++)
        for (const LkOption *option = targets->table; option && option->name; option++)
            g_strv_builder_add(builder, option->name);
    g_auto(GStrv) keys = g_strv_builder_end(builder);

    for (guint i = 0; i < section->entries->len; i++) {
        const LkEntry *entry = section->entries->pdata[i];
        if (g_strv_contains((const char *const *)keys, entry->key))
            continue;
        g_autofree char *suggestion = lk_suggest(entry->key, (const char *const *)keys);
        g_autofree char *known = g_strjoinv(", ", keys);
        if (*suggestion)
            lk_problem(problems, section, entry->key, "unknown key%s", suggestion);
        else
            lk_problem(problems, section, entry->key, "unknown key; the keys here are %s", known);
    }
}

void lk_append_paths(GString *text, const LkList *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        g_autofree char *full = g_canonicalize_filename(paths->names[i], NULL);
        const char *quote = strpbrk(full, ",|#;") ? "\"" : "";
        g_string_append_printf(text, "%s %s%s%s", i ? "," : "", quote, full, quote);
    }
}

static void record_paths(LkOptionValues *values, const char *key, const LkList *paths)
{
    g_string_append_printf(values->text, "%s =", key);
    lk_append_paths(values->text, paths);
    g_string_append_c(values->text, '\n');
    for (size_t i = 0; i < paths->count; i++)
        g_ptr_array_add(values->paths, (void *)paths->names[i]);
}

static void read_option(const LkConfig *config, const LkSection *section, const LkOption *option,
                        void *fields, LkOptionValues *values, GPtrArray *problems)
{
    const LkEntry *entry = lk_section_entry(section, option->name);
    const char *value = entry ? entry->value : option->default_value;
    gboolean names_files = option->type == LK_OPTION_PATHS;
    g_autoptr(GError) error = NULL;
    if (!value) {
        if (option->required && !(names_files && config->is_saved))
            lk_problem(problems, section, option->name, "is missing: it gives %s", option->help);
    } else if (!lk_option_parse(option, value, entry ? entry->folder : ".", fields,
                                values->allocations, &error)) {
        lk_problem(problems, section, option->name, "%s", error->message);
    } else if (names_files) {
        g_ptr_array_add(values->path_entries, (void *)entry);
        record_paths(values, option->name, (const LkList *)((char *)fields + option->offset));
    } else {
        g_string_append_printf(values->text, "%s = %s\n", option->name, value);
        g_string_append_printf(values->pathless_text, "%s = %s\n", option->name, value);
    }
}

LkOptionValues *lk_options_read(const LkConfig *config, const LkSection *section,
                                const LkOptionTarget *targets, GPtrArray *problems)
{
    g_autofree char *header = lk_section_header(section);
    g_autofree char *first_line = g_strconcat(header, "\n", NULL);
    LkOptionValues *values = g_new(LkOptionValues, 1);
    *values = (LkOptionValues){.allocations = g_ptr_array_new_with_free_func(g_free),
                               .paths = g_ptr_array_new(),
                               .path_entries = g_ptr_array_new(),
                               .text = g_string_new(first_line),
                               .pathless_text = g_string_new(first_line)};
    note_unknown_keys(section, targets, problems);
    for (; targets->fields; targets++)
        for (const LkOption *option = targets->table; option && option->name; option++)
            read_option(config, section, option, targets->fields, values, problems);
    return values;
}

void lk_option_values_free(LkOptionValues *values)
{
    g_ptr_array_unref(values->allocations);
    g_ptr_array_unref(values->paths);
    g_ptr_array_unref(values->path_entries);
    g_string_free(values->text, TRUE);
    g_string_free(values->pathless_text, TRUE);
    g_free(values);
}
