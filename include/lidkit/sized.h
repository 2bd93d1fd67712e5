/* LkHost, LkRequest and LkReadOptions gain members at their end. Each function that takes one is
 * called through a wrapper that tells the library the size with which the program was compiled.
 * Include <lidkit/lidkit.h>, not this file. */
#pragma once

/* What the library gets in the struct's place. Behind a pointer to anything else, it reads only the
 * members of release 0.1.0. */
typedef struct {
    uint64_t mark; /* no address and no count of threads looks like it */
    size_t size;
    const void *members;
} LkSized;

#define LK_SIZED_MARK UINT64_C(0xA55A4C4BA55A4C4B)
#define LK_ADD_SIZE(given)                                                                         \
    const LkSized sized_##given = {LK_SIZED_MARK, sizeof *(given), (given)};                       \
    (given) = (__typeof__(given))&sized_##given

/* Does nothing: programs written for 0.2.0 wrap their structs in it. */
#define LK_SIZED(...) (__VA_ARGS__)

static inline LkData *lk_data_read_sized(const char *const *paths, const LkReadOptions *options,
                                         GError **error)
{
    LK_ADD_SIZE(options);
    return lk_data_read(paths, options, error);
}
#define lk_data_read lk_data_read_sized

static inline gboolean lk_find_columns_sized(const char *const *names, const LkReadOptions *options,
                                             LkReadFlags flags, LkColumns *columns, GError **error)
{
    LK_ADD_SIZE(options);
    return lk_find_columns(names, options, flags, columns, error);
}
#define lk_find_columns lk_find_columns_sized

static inline LkReader *lk_reader_open_sized(const char *path, const LkReadOptions *options,
                                             LkReadFlags flags, GError **error)
{
    LK_ADD_SIZE(options);
    return lk_reader_open(path, options, flags, error);
}
#define lk_reader_open lk_reader_open_sized

static inline LkModel *lk_model_open_sized(const char *path, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_model_open(path, host, error);
}
#define lk_model_open lk_model_open_sized

static inline LkModel *lk_model_from_bytes_sized(GBytes *bytes, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_model_from_bytes(bytes, host, error);
}
#define lk_model_from_bytes lk_model_from_bytes_sized

static inline gboolean lk_model_label_sized(LkModel *model, const LkBatch *batch,
                                            const LkRequest *request, LkAnswer *answers,
                                            GError **error)
{
    LK_ADD_SIZE(request);
    return lk_model_label(model, batch, request, answers, error);
}
#define lk_model_label lk_model_label_sized

static inline gboolean lk_model_label_lines_sized(LkModel *model, const LkBatch *lines,
                                                  const LkRequest *request, LkAnswer *answers,
                                                  GError **error)
{
    LK_ADD_SIZE(request);
    return lk_model_label_lines(model, lines, request, answers, error);
}
#define lk_model_label_lines lk_model_label_lines_sized

static inline LkShares *lk_model_shares_sized(LkModel *model, LkText text, LkText hint,
                                              const LkRequest *request, GError **error)
{
    LK_ADD_SIZE(request);
    return lk_model_shares(model, text, hint, request, error);
}
#define lk_model_shares lk_model_shares_sized

static inline char *lk_model_explain_sized(LkModel *model, const LkBatch *batch,
                                           const LkRequest *request, GError **error)
{
    LK_ADD_SIZE(request);
    return lk_model_explain(model, batch, request, error);
}
#define lk_model_explain lk_model_explain_sized

static inline gboolean lk_config_check_output_sized(const LkConfig *config, const char *path,
                                                    const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_config_check_output(config, path, host, error);
}
#define lk_config_check_output lk_config_check_output_sized

static inline char *lk_check_sized(const LkConfig *config, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_check(config, host, error);
}
#define lk_check lk_check_sized

static inline LkModel *lk_train_sized(const LkConfig *config, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_train(config, host, error);
}
#define lk_train lk_train_sized

static inline char *lk_run_sized(const LkConfig *config, const LkRunOptions *options,
                                 const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_run(config, options, host, error);
}
#define lk_run lk_run_sized

static inline char *lk_evaluate_sized(LkModel *model, LkData *data, const LkConfig *evaluators,
                                      const LkRequest *request, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(request);
    LK_ADD_SIZE(host);
    return lk_evaluate(model, data, evaluators, request, host, error);
}
#define lk_evaluate lk_evaluate_sized

static inline char *lk_compare_sized(LkModel *model, const char *const *predictions, LkData *data,
                                     const LkConfig *evaluators, const LkRequest *request,
                                     const LkHost *host, GError **error)
{
    LK_ADD_SIZE(request);
    LK_ADD_SIZE(host);
    return lk_compare(model, predictions, data, evaluators, request, host, error);
}
#define lk_compare lk_compare_sized

static inline char *lk_compare_models_sized(const LkComparedModel *models, size_t count,
                                            size_t size, const char *const *predictions,
                                            LkData *data, const LkConfig *evaluators,
                                            const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_compare_models(models, count, size, predictions, data, evaluators, host, error);
}
#define lk_compare_models lk_compare_models_sized

static inline char *lk_plugins_describe_sized(const char *name, const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_plugins_describe(name, host, error);
}
#define lk_plugins_describe lk_plugins_describe_sized

static inline char *lk_plugin_check_sized(const char *path, const char *const *settings,
                                          const LkHost *host, GError **error)
{
    LK_ADD_SIZE(host);
    return lk_plugin_check(path, settings, host, error);
}
#define lk_plugin_check lk_plugin_check_sized
