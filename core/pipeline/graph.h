/* A config's pipeline, checked: its sections as nodes, and the keys that name sections as edges. */
#pragma once

#include "core/base/session.h"
#include "core/config/options.h"

/* The longest chain of steps, which bounds the core's recursion. */
#define LK_MAX_DEPTH 50
/* Each level of stacking multiplies the training time by its inner folds. */
#define LK_MAX_STACKING 4
/* The names in all keys that list sections. */
#define LK_MAX_EDGES 5000
#define LK_MAX_FOLDS 100

typedef enum { LK_DIRECTION_AUTO, LK_MAXIMIZE, LK_MINIMIZE } LkDirection;

/* The keys of a section that the core reads itself. */
typedef struct {
    const char *plugin;
    LkList preprocess;
    LkList inputs;
    const char *data;
    int inner_folds;
} LkLinks;

/* A preprocessor's section has a node for each chain of preprocessors that ends in it. */
typedef struct LkNode {
    char *name; /* the section's; in a chain, "first>second" */
    const LkSection *section;
    const LkPlugin *plugin;
    void *instance; /* with its options filled in; each step starts from a copy */
    LkOptionValues *values;
    LkLinks links;
    gboolean is_saved_model; /* its section is a [model] */

    struct LkNode *text; /* the preprocessor whose text it reads, or NULL */
    GPtrArray *inputs;
    unsigned depth;        /* 0 until its edges are made */
    unsigned stacking;     /* the most held-out edges on one path to it */
    gboolean is_a_feature; /* its scores go into a featurizer or a classifier */
    gboolean is_a_member;
    gboolean is_linking;
} LkNode;

typedef struct {
    const LkConfig *config;
    GPtrArray *nodes;  /* one per section, in the config's order */
    GPtrArray *chains; /* the nodes of second and later preprocessors, which borrow their options */
    GPtrArray *scored; /* the classifiers and combiners */
    GPtrArray *evaluators;
    LkNode *output;

    LkOptionValues *values; /* of [pipeline], as is what follows */
    const char *output_name;
    int seed;
    const char *metric;
    int direction;
    gboolean add_on;
    const char *licence;
} LkGraph;

/* The graph is usable only if this adds no problem. It borrows `config`.
 * `saved_model` is the plugin of [model] sections, which is built on graphs itself. */
LkGraph *lk_graph_new(const LkConfig *config, const LkPlugin *saved_model, const LkSession *session,
                      GPtrArray *problems);
void lk_graph_free(LkGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkGraph, lk_graph_free)

LkNode *lk_graph_node(const LkGraph *graph, const char *name);

/* Gives the node those of its plugin's inherited options that are not keys of `own`, as they are in
 * `base`, which must outlive its use. */
void lk_node_inherit(const LkNode *node, const LkNode *base, const json_t *own);

/* As a feature a saved model scores its own labels; otherwise, those of the pipeline. */
static inline gboolean lk_keeps_own_labels(const LkNode *node)
{
    return node->is_saved_model && node->is_a_feature;
}

/* How many of its inputs must run for the node to run. */
static inline guint lk_node_sources(const LkNode *node)
{
    gboolean asks = node->plugin->flags & LK_ASKS_SAVED_MODELS;
    for (guint i = 0; asks && i < node->inputs->len; i++) {
        const LkNode *input = node->inputs->pdata[i];
        asks = input->is_saved_model && !input->text;
    }
    return asks || node->plugin->takes & LK_FLOW_MODELS ? 0 : node->inputs->len;
}
