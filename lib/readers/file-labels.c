#include "file-labels.h"
#include "lib/languages/tags.h"

#define MAX_FILES_SURVEYED 256

typedef enum { UNDECIDED, FROM_FILE, FROM_FOLDER } Origin;

/* How surely a name is a language's. Most words of three letters are some language's code. */
typedef enum { NOT_A_LANGUAGE, MAYBE_A_LANGUAGE, SURELY_A_LANGUAGE } Rating;

struct LkFileLabels {
    const GArray *files;
    Origin origin;
    GHashTable *ratings; /* by name, since looking one up is slow */
};

LkFileLabels *lk_file_labels_new(const GArray *files, const char *label_from, GError **error)
{
    Origin origin = !label_from || g_str_equal(label_from, "path") ? UNDECIDED
                    : g_str_equal(label_from, "folder")            ? FROM_FOLDER
                                                                   : FROM_FILE;
    if (origin == FROM_FILE && !g_str_equal(label_from, "file")) {
        lk_fail(error, LK_ERROR_CONFIG, "unknown label_from \"%s\"; it is file, folder or path",
                label_from);
        return NULL;
    }
    LkFileLabels *labels = g_new(LkFileLabels, 1);
    *labels =
        (LkFileLabels){files, origin, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return labels;
}

void lk_file_labels_free(LkFileLabels *labels)
{
    g_hash_table_unref(labels->ratings);
    g_free(labels);
}

static Rating look_up(const char *name)
{
    LkTag tag = lk_tag_parse(lk_span_of(name));
    if (tag.language && !tag.has_more)
        return strlen(name) == 3 ? MAYBE_A_LANGUAGE : SURELY_A_LANGUAGE;
    LkLanguage named = lk_language_named(lk_span_of(name));
    if (!named)
        return NOT_A_LANGUAGE;
    return lk_language_fact(named, LK_LANGUAGE_TAG).length == 2 ? SURELY_A_LANGUAGE
                                                                : MAYBE_A_LANGUAGE;
}

static Rating rate(LkFileLabels *labels, const char *name)
{
    gpointer rating;
    if (!g_hash_table_lookup_extended(labels->ratings, name, NULL, &rating)) {
        rating = GUINT_TO_POINTER(look_up(name));
        g_hash_table_insert(labels->ratings, g_strdup(name), rating);
    }
    return GPOINTER_TO_UINT(rating);
}

/* "pt-BR" from "corpus/pt-BR.txt.gz". */
static char *name_of_file(const LkDataFile *file)
{
    char *name = g_path_get_basename(file->path);
    name[strcspn(name, ".")] = '\0';
    return name;
}

/* Of the folders that were listed, the one most like a language, or else the nearest. */
static char *name_of_folder(LkFileLabels *labels, const LkDataFile *file)
{
    g_autofree char *path = g_canonicalize_filename(file->path, NULL);
    g_auto(GStrv) parts = g_strsplit(path, G_DIR_SEPARATOR_S, -1);
    guint nearest = g_strv_length(parts) - 2, best = nearest;
    for (guint above = 1; above < file->depth && above < nearest; above++)
        if (rate(labels, parts[nearest - above]) > rate(labels, parts[best]))
            best = nearest - above;
    return g_strdup(parts[best]);
}

/* Sums over the files that were looked at. */
typedef struct {
    unsigned files, numbered_files, file_ratings, folder_ratings;
    gboolean has_several_folders;
} Survey;

static Survey survey_names(LkFileLabels *labels)
{
    Survey survey = {0};
    g_autofree char *first_folder = NULL;
    size_t count = labels->files->len, surveyed = MIN(count, MAX_FILES_SURVEYED);
    for (; survey.files < surveyed; survey.files++) {
        size_t index = survey.files * (count - 1) / MAX(surveyed - 1, 1);
        const LkDataFile *file = &g_array_index(labels->files, LkDataFile, index);
        g_autofree char *name = name_of_file(file), *folder = name_of_folder(labels, file);
        survey.numbered_files += strpbrk(name, G_CSET_DIGITS) != NULL;
        survey.file_ratings += rate(labels, name);
        survey.folder_ratings += rate(labels, folder);
        if (!first_folder)
            first_folder = g_strdup(folder);
        survey.has_several_folders |= !g_str_equal(folder, first_folder);
    }
    return survey;
}

static Rating mean_rating(unsigned sum, unsigned count)
{
    return count ? (2 * sum + count) / (2 * count) : NOT_A_LANGUAGE;
}

static Origin decide(Survey survey)
{
    Rating files = mean_rating(survey.file_ratings, survey.files);
    Rating folders = mean_rating(survey.folder_ratings, survey.files);
    gboolean are_documents = 2 * survey.numbered_files > survey.files && files == NOT_A_LANGUAGE;
    if (files > folders || files == SURELY_A_LANGUAGE)
        return FROM_FILE;
    if (survey.has_several_folders)
        return folders == SURELY_A_LANGUAGE || (folders && are_documents) ? FROM_FOLDER : UNDECIDED;
    if (!are_documents || folders == NOT_A_LANGUAGE)
        return FROM_FILE;
    return folders == SURELY_A_LANGUAGE ? FROM_FOLDER : UNDECIDED;
}

char *lk_file_label(LkFileLabels *labels, const LkDataFile *file, GError **error)
{
    if (labels->origin == UNDECIDED)
        labels->origin = decide(survey_names(labels));
    if (labels->origin != UNDECIDED)
        return labels->origin == FROM_FILE ? name_of_file(file) : name_of_folder(labels, file);
    g_autofree char *name = name_of_file(file), *folder = name_of_folder(labels, file);
    lk_fail(error, LK_ERROR_DATA,
            "%s: its label could be \"%s\" or \"%s\"; set label_from (--label-from) to file or "
            "folder",
            file->path, name, folder);
    return NULL;
}
