#include "fit-step.h"

#include "apply.h"
#include "base.h"
#include "core/base/memory.h"
#include "saved-models.h"

#include <config.h>
#include <stdlib.h>
#ifdef HAVE_MALLOC_TRIM
#include <malloc.h>
#endif

enum { USUAL_BYTES_PER_ITEM = 128, MIN_TRIMMED_ITEMS = 50000 };

/* ---- What a plugin's `fit` may call ---- */

typedef struct {
    LkFit fit;
    LkStep *step;
    LkSession *session;
    const LkJob *job;
} Fitting;

const LkJob *lk_fit_job(const LkFit *fit)
{
    return ((const Fitting *)fit)->job;
}

void *lk_fit_array(LkFit *fit, const char *name, LkType type, size_t count)
{
    void *contents;
    lk_arrays_add(((Fitting *)fit)->step->arrays, name, type,
                  lk_aligned_bytes(count * lk_type_size(type), &contents));
    return contents;
}

void lk_fit_store(LkFit *fit, const char *name, LkType type, const void *values, size_t count)
{
    void *contents = lk_fit_array(fit, name, type, count);
    if (count > 0)
        memcpy(contents, values, count * lk_type_size(type));
}

void lk_fit_keep_base(LkFit *fit)
{
    const Fitting *fitting = (Fitting *)fit;
    fitting->step->base = lk_base_step(fitting->job->scope.base, fitting->step->plugin);
}

static gboolean run_preprocessors(const LkStep *last, const LkBatch *batch, LkOutput *output,
                                  GError **error)
{
    g_auto(LkOutput) earlier = {0};
    if (last->text && !run_preprocessors(last->text, batch, &earlier, error))
        return FALSE;
    g_auto(LkWork) work = {0};
    LkCall call = lk_step_prepare(last, &work, batch, 0, last->text ? &earlier : NULL, NULL);
    return lk_step_run(last, &call, output, error);
}

gboolean lk_fit_preprocess(LkFit *fit, const LkBatch *batch, LkText *texts, GStringChunk *strings,
                           GError **error)
{
    const LkStep *last = ((Fitting *)fit)->step->text;
    g_auto(LkOutput) output = {0};
    if (last && !run_preprocessors(last, batch, &output, error))
        return FALSE;
    for (size_t i = 0; i < batch->count; i++) {
        LkText text = last ? output.texts.spans[i] : batch->texts[i];
        const char *bytes = text.length ? text.data : "";
        texts[i] =
            (LkText){g_string_chunk_insert_len(strings, bytes, (gssize)text.length), text.length};
    }
    return TRUE;
}

void lk_fit_parallel(LkFit *fit, size_t count, LkTask task, void *data)
{
    lk_workers_run(((Fitting *)fit)->session->workers, count, task, data);
}

void lk_fit_progress(LkFit *fit, double done, const char *note)
{
    const Fitting *fitting = (Fitting *)fit;
    lk_session_progress(fitting->session, fitting->step->node->name, done, note);
}

void lk_fit_warn(LkFit *fit, const char *format, ...)
{
    const Fitting *fitting = (Fitting *)fit;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *header = lk_section_header(fitting->step->node->section);
    lk_session_warn(fitting->session, "%s %s", header, message);
}

gboolean lk_fit_continues(LkFit *fit, GError **error)
{
    return lk_session_continues(((Fitting *)fit)->session, error);
}

static pthread_mutex_t rand_lock = PTHREAD_MUTEX_INITIALIZER;

void lk_rand_lock(uint32_t seed)
{
    pthread_mutex_lock(&rand_lock);
    srand(seed);
}

void lk_rand_unlock(void)
{
    pthread_mutex_unlock(&rand_lock);
}

/* ---- One job ---- */

typedef struct {
    LkFeed feed;
    LkWork work;
    LkOutput joined;
    LkExamples examples;
    int32_t *known_labels;
} Examples;

static void clear_examples(Examples *examples)
{
    lk_feed_clear(&examples->feed);
    lk_work_clear(&examples->work);
    lk_output_clear(&examples->joined);
    g_free(examples->known_labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, clear_examples)

static gboolean gather(LkJob *job, const LkStep *step, const LkSet *set, LkPurpose purpose,
                       Examples *out, GError **error)
{
    LkInput input = {.batch = set->items.batch, .rows = &out->joined.rows};
    if (purpose == LK_FOR_FITTING && lk_job_joins_rows(job)) {
        if (!lk_job_join(job, step, &out->feed, &out->joined, error))
            return FALSE;
        input.batch.texts = out->feed.text ? out->feed.text->texts.spans : input.batch.texts;
    } else {
        if (!lk_job_feed(job, set, purpose, &out->feed, error))
            return FALSE;
        input =
            lk_step_prepare(step, &out->work, &input.batch, 0, out->feed.text, out->feed.sources)
                .input;
    }
    out->examples = (LkExamples){.input = input, .items = set->items, .raw = set->items.batch};
    out->examples.items.batch = input.batch;
    return TRUE;
}

static void hide_unknown_labels(Examples *dev, const LkLabels *known)
{
    LkItems *items = &dev->examples.items;
    dev->known_labels = g_new(int32_t, items->batch.count);
    for (size_t i = 0; i < items->batch.count; i++)
        dev->known_labels[i] =
            (size_t)items->labels[i] < known->count ? items->labels[i] : LK_NO_LABEL;
    items->labels = dev->known_labels;
}

static gboolean check_weights(const LkItems *items, GError **error)
{
    for (size_t i = 0; i < items->batch.count; i++)
        if (items->weights[i] > 0)
            return TRUE;
    return lk_fail(error, LK_ERROR_DATA, "has no items left to train on");
}

/* Plugins estimate their large tables. This is for what any of them keeps for each item. */
static gboolean check_room(const LkItems *items, GError **error)
{
    size_t bytes = items->batch.count * USUAL_BYTES_PER_ITEM;
    return bytes < LK_UNCHECKED_BYTES || lk_check_memory((double)bytes, "use less data", error);
}

static gboolean learn(LkJob *job, LkStep *step, GError **error)
{
    const LkScope *scope = &job->scope;
    g_auto(Examples) train = {0};
    g_auto(Examples) dev = {0};
    if (!gather(job, step, scope->train, LK_FOR_FITTING, &train, error) ||
        (scope->dev && !gather(job, step, scope->dev, LK_FOR_SCORING, &dev, error)))
        return FALSE;
    if (scope->dev)
        hide_unknown_labels(&dev, &scope->labels->known);

    LkSession *session = job->planner->session;
    const LkStep *base = lk_base_step(scope->base, step->plugin);
    Fitting fitting = {.fit = {.shape = &step->shape,
                               .train = &train.examples,
                               .dev = scope->dev ? &dev.examples : NULL,
                               .seed = scope->seed,
                               .threads = lk_workers_count(session->workers),
                               .report = job->report,
                               .base = base ? base->instance : NULL},
                       .step = step,
                       .session = session,
                       .job = job};
    lk_fit_progress(&fitting.fit, 0, NULL);
    double started = lk_seconds();
    if ((!fitting.fit.base && !check_weights(&scope->train->items, error)) ||
        !check_room(&scope->train->items, error) ||
        !step->plugin->fit(step->instance, &fitting.fit, error))
        return lk_step_blame(step, error);
    job->fit_seconds += lk_seconds() - started;
    lk_fit_progress(&fitting.fit, 1, NULL);
    return TRUE;
}

/* glibc keeps what a thread has freed for that thread, so each fold's rows would add to the peak,
 * and a program that trains would stay large. A small fit frees too little to matter. */
static void return_freed_memory(G_GNUC_UNUSED const LkSet *set)
{
#ifdef HAVE_MALLOC_TRIM
    if (set && set->items.batch.count >= MIN_TRIMMED_ITEMS)
        malloc_trim(0);
#endif
}

LkStep *lk_fit_step(LkJob *job, GError **error)
{
    LkSession *session = job->planner->session;
    g_autoptr(LkStep) step = lk_step_new(job->node, &job->scope.labels->known, job->scope.unit);
    step->text = job->text ? job->text->step : NULL;
    for (guint i = 0; i < job->inputs->len; i++)
        g_ptr_array_add(step->inputs, ((const LkJob *)job->inputs->pdata[i])->step);
    job->report = lk_report_new(job->node->name, step->plugin->name);

    if (!lk_session_continues(session, error) || !lk_step_take_shape(step, error) ||
        (step->plugin->fit && !learn(job, step, error)) ||
        (job->node->is_saved_model && !lk_saved_model_read(job->planner, step, error)) ||
        !lk_step_load(step, session, error))
        return NULL;
    return_freed_memory(job->scope.train);
    return g_steal_pointer(&step);
}
