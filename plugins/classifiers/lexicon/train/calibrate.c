#include "calibrate.h"

/* Made-up texts say little of lanes with few words, whose character models know them all by heart.
 */
enum { LEAST_MEAN_WORDS = 1000, LEAST_WORDS = 50000 };
enum { WORDS_PER_TEXT = 4, MOST_TEXTS = 1000000 };

gboolean calibrate(Training *training, GError **error)
{
    Lexicon *model = &training->model;
    LkFit *fit = training->fit;
    model->weights = default_weights;
    size_t words = 0;
    for (size_t i = 0; i < model->lane_count; i++)
        words += model->lanes[i].word_count;
    if (model->lane_count < 2 || words < MAX(LEAST_WORDS, LEAST_MEAN_WORDS * model->lane_count))
        return TRUE;

    /* The options that the user scales the fitted answer with play no part in fitting it. */
    model->temperature = 1;
    g_autoptr(Author) author = author_new(training);
    g_autofree Workspace *spaces = g_new0(Workspace, fit->threads);
    Calibration calibration = {training, author,
                               MIN(words / WORDS_PER_TEXT, MOST_TEXTS) / BLOCK_TEXTS, spaces};
    void (*const passes[])(const Calibration *) = {fit_sum, fit_regressions};
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        if (!lk_fit_continues(fit, error))
            return FALSE;
        lexicon_prepare(model, fit->shape->labels);
        passes[i](&calibration);
        for (size_t thread = 0; thread < fit->threads; thread++) {
            workspace_clear(&spaces[thread]);
            memset(&spaces[thread], 0, sizeof *spaces);
        }
    }
    return TRUE;
}
