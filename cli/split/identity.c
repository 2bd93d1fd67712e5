#include "identity.h"

#include "cli/render/table.h"

enum { END_BYTES = 64 << 10, DIGEST_DIGITS = 16 };

static json_t *take_digest(GChecksum *checksum)
{
    json_t *digest = json_stringn(g_checksum_get_string(checksum), DIGEST_DIGITS);
    g_checksum_free(checksum);
    return digest;
}

static json_t *fingerprint_bytes(LkText bytes)
{
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_MD5);
    size_t end = MIN(bytes.length, END_BYTES);
    g_checksum_update(checksum, (guchar *)&(uint64_t){GUINT64_TO_LE(bytes.length)},
                      sizeof(uint64_t));
    if (end) {
        g_checksum_update(checksum, (const guchar *)bytes.data, (gssize)end);
        g_checksum_update(checksum, (const guchar *)bytes.data + bytes.length - end, (gssize)end);
    }
    return take_digest(checksum);
}

json_t *fingerprint_file(const char *path)
{
    gboolean is_plain = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GMappedFile) file = is_plain ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file ? fingerprint_bytes(
                      (LkText){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)})
                : json_null();
}

json_t *digest_strings(const char *const *strings)
{
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (; *strings; strings++)
        g_checksum_update(checksum, (const guchar *)*strings, (gssize)strlen(*strings) + 1);
    return take_digest(checksum);
}

json_t *describe_settings(const Invocation *call, const Command *command)
{
    json_t *settings = given_flags(command);
    json_object_del(settings, "--split");
    json_object_del(settings, "--resume");
    json_object_del(settings, "--skip-bad-rows"); /* what was finished without it had none */
    /* An add-on's answers also depend on its base. */
    g_autoptr(GBytes) whole = lk_model_whole_bytes(call->model, NULL);
    GBytes *model = whole ? whole : lk_model_bytes(call->model);
    json_object_set_new(
        settings, "the model",
        fingerprint_bytes((LkText){g_bytes_get_data(model, NULL), g_bytes_get_size(model)}));
    json_object_set_new(settings, "the version", json_string(lk_version()));
    g_auto(GStrv) items = g_strsplit(string_at(settings, "--min-confidence"), ",", -1);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) == '@')
            json_object_set_new(settings, *item, fingerprint_file(*item + 1));
    return settings;
}

static const char *first_difference(json_t *settings, const json_t *others)
{
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value)
        if (!json_equal(value, json_object_get(others, key)))
            return key;
    return NULL;
}

gboolean check_same_split(const json_t *saved, const json_t *fresh, const char *const *inputs,
                          GError **error)
{
    json_t *then = json_object_get(saved, "settings"), *now = json_object_get(fresh, "settings");
    const char *key = first_difference(now, then);
    if (key || (key = first_difference(then, now)))
        return lk_fail(error, LK_ERROR_CONFIG, "it was begun with other settings: %s differs", key);
    if (!json_equal(json_object_get(saved, "inputs"), json_object_get(fresh, "inputs")))
        return lk_fail(error, LK_ERROR_CONFIG,
                       "it was begun with other inputs; give the same paths in the same order");
    const json_t *finished = json_object_get(saved, "finished");
    for (size_t i = 0; i < json_array_size(finished) && inputs[i]; i++) {
        g_autoptr(json_t) found = fingerprint_file(inputs[i]);
        if (json_is_null(json_array_get(finished, i)))
            return lk_fail(error, LK_ERROR_CONFIG,
                           "its input %s was a pipe, which may not give the same rows again",
                           inputs[i]);
        if (!json_equal(found, json_array_get(finished, i)) &&
            g_file_test(inputs[i], G_FILE_TEST_EXISTS))
            return lk_fail(error, LK_ERROR_CONFIG, "its input %s has changed since it was read",
                           inputs[i]);
    }
    return TRUE;
}
