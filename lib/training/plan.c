#include "plan.h"

LkPlanner *lk_planner_new(LkSession *session)
{
    LkPlanner *planner = g_new(LkPlanner, 1);
    planner->session = session;
    planner->jobs = g_hash_table_new(g_str_hash, g_str_equal);
    pthread_mutex_init(&planner->lock, NULL);
    planner->model_files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    pthread_mutex_init(&planner->files_lock, NULL);
    return planner;
}

void lk_planner_free(LkPlanner *planner)
{
    g_hash_table_unref(planner->jobs);
    g_hash_table_unref(planner->model_files);
    g_free(planner);
}

/* ---- Cached outputs ---- */

static void free_cached(void *data)
{
    LkCached *cached = data;
    for (size_t i = 0; i < cached->count; i++)
        lk_output_clear(&cached->outputs[i]);
    g_free(cached->outputs);
    g_clear_error(&cached->error);
    g_free(cached);
}

LkCached *lk_job_cached(LkJob *job, const char *key, size_t output_count)
{
    pthread_mutex_lock(&job->cache_lock);
    LkCached *cached = g_hash_table_lookup(job->cache, key);
    if (!cached) {
        cached = g_new(LkCached, 1);
        *cached = (LkCached){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .count = output_count,
                             .outputs = g_new0(LkOutput, output_count)};
        g_hash_table_insert(job->cache, g_strdup(key), cached);
    }
    pthread_mutex_unlock(&job->cache_lock);
    return cached;
}

const LkCached *lk_cached_close(LkCached *cached, GError **error)
{
    cached->is_done = TRUE;
    pthread_mutex_unlock(&cached->lock);
    if (!cached->error)
        return cached;
    g_propagate_error(error, g_error_copy(cached->error));
    return NULL;
}

static gboolean key_starts_with(void *key, G_GNUC_UNUSED void *cached, void *prefix)
{
    return g_str_has_prefix(key, prefix);
}

void lk_jobs_forget(const GPtrArray *jobs, const LkSet *set)
{
    g_autofree char *prefix = g_strconcat(set->id, " ", NULL);
    g_autoptr(GPtrArray) closure = lk_jobs_closure(jobs);
    for (guint i = 0; i < closure->len; i++) {
        LkJob *job = closure->pdata[i];
        pthread_mutex_lock(&job->cache_lock);
        g_hash_table_foreach_remove(job->cache, key_starts_with, prefix);
        pthread_mutex_unlock(&job->cache_lock);
    }
}

LkTime lk_job_time_on(LkJob *job, const LkSet *set)
{
    g_autofree char *prefix = g_strconcat(set->id, " ", NULL);
    LkTime time = {0};
    GHashTableIter cache;
    void *key;
    void *cached;
    pthread_mutex_lock(&job->cache_lock);
    for (g_hash_table_iter_init(&cache, job->cache);
         g_hash_table_iter_next(&cache, &key, &cached);) {
        if (key_starts_with(key, cached, prefix)) {
            time.seconds += ((const LkCached *)cached)->seconds;
            time.core_seconds += ((const LkCached *)cached)->core_seconds;
        }
    }
    pthread_mutex_unlock(&job->cache_lock);
    return time;
}

/* ---- Jobs ---- */

static void release(void *data)
{
    LkJob *job = data;
    pthread_mutex_lock(&job->planner->lock);
    gboolean is_last = --job->references == 0;
    if (is_last)
        g_hash_table_remove(job->planner->jobs, job->key);
    pthread_mutex_unlock(&job->planner->lock);
    if (!is_last)
        return;

    g_hash_table_unref(job->cache);
    g_clear_pointer(&job->step, lk_step_free);
    g_clear_pointer(&job->report, lk_report_free);
    g_clear_error(&job->error);
    g_clear_pointer(&job->text, release);
    g_ptr_array_unref(job->inputs);
    g_free(job->key);
    g_free(job);
}

static LkJob *hold(LkJob *job)
{
    pthread_mutex_lock(&job->planner->lock);
    job->references++;
    pthread_mutex_unlock(&job->planner->lock);
    return job;
}

/* A digest of all that the job's result depends on. */
static char *make_key(const LkNode *node, const LkScope *scope, const LkJob *text,
                      const GPtrArray *inputs)
{
    g_autoptr(GString) key = g_string_new(node->values->text->str);
    g_string_append_printf(key, "%s %d %p %d %u %s %s %s", node->name, node->is_a_feature,
                           (const void *)scope->labels, scope->unit, scope->seed,
                           scope->train ? scope->train->id : "-", scope->dev ? scope->dev->id : "-",
                           text ? text->key : "-");
    for (guint i = 0; i < inputs->len; i++)
        g_string_append(key, ((const LkJob *)inputs->pdata[i])->key);
    /* A step may tune itself for what an evaluator reports. */
    for (guint i = 0; scope->train && i < scope->graph->evaluators->len; i++)
        g_string_append(key,
                        ((const LkNode *)scope->graph->evaluators->pdata[i])->values->text->str);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, (gssize)key->len);
}

static LkJob *find_or_add(LkPlanner *planner, const LkNode *node, const LkScope *scope, LkJob *text,
                          GPtrArray *inputs)
{
    g_autofree char *key = make_key(node, scope, text, inputs);
    pthread_mutex_lock(&planner->lock);
    LkJob *job = g_hash_table_lookup(planner->jobs, key);
    if (!job) {
        job = g_new(LkJob, 1);
        *job =
            (LkJob){.planner = planner,
                    .key = g_steal_pointer(&key),
                    .node = node,
                    .scope = *scope,
                    .text = text,
                    .inputs = g_ptr_array_ref(inputs),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .cache_lock = PTHREAD_MUTEX_INITIALIZER,
                    .cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_cached)};
        if (text)
            text->references++;
        g_hash_table_insert(planner->jobs, job->key, job);
    }
    job->references++;
    pthread_mutex_unlock(&planner->lock);
    return job;
}

static LkScope scope_of(const LkNode *node, const LkScope *scope)
{
    LkScope own = *scope;
    if (node->links.data) {
        g_autofree char *name = g_ascii_strdown(node->links.data, -1);
        own.train = g_str_equal(name, "data") ? own.train : g_hash_table_lookup(own.named, name);
    }
    if (!node->plugin->fit)
        own.train = own.dev = NULL;
    return own;
}

/* `made` maps each node to its job, and holds the reference. */
static LkJob *plan_node(LkPlanner *planner, const LkNode *node, const LkScope *scope,
                        GHashTable *made)
{
    LkJob *job = g_hash_table_lookup(made, node);
    if (job)
        return job;
    LkJob *text = node->text ? plan_node(planner, node->text, scope, made) : NULL;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(release);
    for (guint i = 0; i < node->inputs->len; i++)
        g_ptr_array_add(inputs, hold(plan_node(planner, node->inputs->pdata[i], scope, made)));
    LkScope own = scope_of(node, scope);
    job = find_or_add(planner, node, &own, text, inputs);
    g_hash_table_insert(made, (void *)node, job);
    return job;
}

GPtrArray *lk_plan(LkPlanner *planner, const GPtrArray *nodes, const LkScope *scope)
{
    g_autoptr(GHashTable) made = g_hash_table_new_full(NULL, NULL, NULL, release);
    GPtrArray *jobs = g_ptr_array_new_with_free_func(release);
    for (guint i = 0; i < nodes->len; i++)
        g_ptr_array_add(jobs, hold(plan_node(planner, nodes->pdata[i], scope, made)));
    return jobs;
}

static GPtrArray *look_up_all(GHashTable *twins, const GPtrArray *jobs)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(release);
    for (guint i = 0; i < jobs->len; i++)
        g_ptr_array_add(found, hold(g_hash_table_lookup(twins, jobs->pdata[i])));
    return found;
}

GPtrArray *lk_replan(const GPtrArray *jobs, const LkSet *original, const LkSet *replacement)
{
    g_autoptr(GPtrArray) closure = lk_jobs_closure(jobs);
    g_autoptr(GHashTable) twins = g_hash_table_new_full(NULL, NULL, NULL, release);
    for (guint i = 0; i < closure->len; i++) {
        LkJob *job = closure->pdata[i];
        LkScope scope = job->scope;
        if (scope.train == original)
            scope.train = replacement;
        g_autoptr(GPtrArray) inputs = look_up_all(twins, job->inputs);
        g_hash_table_insert(twins, job,
                            find_or_add(job->planner, job->node, &scope,
                                        g_hash_table_lookup(twins, job->text), inputs));
    }
    return look_up_all(twins, jobs);
}

static void add_closure(GPtrArray *closure, LkJob *job)
{
    if (!job || g_ptr_array_find(closure, job, NULL))
        return;
    add_closure(closure, job->text);
    for (guint i = 0; i < job->inputs->len; i++)
        add_closure(closure, job->inputs->pdata[i]);
    g_ptr_array_add(closure, job);
}

GPtrArray *lk_jobs_closure(const GPtrArray *jobs)
{
    GPtrArray *closure = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++)
        add_closure(closure, jobs->pdata[i]);
    return closure;
}

GPtrArray *lk_job_steps(LkJob *job)
{
    GPtrArray *steps = g_ptr_array_new();
    add_closure(steps, job);
    for (guint i = 0; i < steps->len; i++)
        steps->pdata[i] = ((const LkJob *)steps->pdata[i])->step;
    return steps;
}
