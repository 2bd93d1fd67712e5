/* The training loop of every network, and its options. */
#pragma once

#include "network.h"

typedef struct {
    int optimizer; /* a Method */
    double learning_rate, momentum, clip;
    int batch_size, epochs;
    double dev_share;
    int patience, plateau;
    double plateau_factor;
    double unknown_rate;
    gboolean average;
} Training;

/* Rows of an option table, for an instance `Type` with a member `Training training`. */
/* clang-format off */
#define TRAINING_OPTIONS(Type, default_learning_rate)                                              \
    {.name = "optimizer", .help = "Adam, or stochastic gradient descent with Nesterov momentum",   \
     .type = LK_OPTION_CHOICE, .offset = offsetof(Type, training.optimizer),                       \
     .default_value = "adam", .choices = LK_CHOICES("adam", "sgd")},                               \
    {.name = "learning_rate", .help = "the size of the first steps",                               \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.learning_rate),                     \
     .default_value = (default_learning_rate), .min = 0, .above_min = TRUE, .max = 1e9},           \
    {.name = "momentum", .help = "the momentum of SGD, or Adam's beta 1",                          \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.momentum),                          \
     .default_value = "0.9", .min = 0, .max = 0.9999},                                             \
    {.name = "clip", .help = "the largest norm of a step's gradient; 0 for no limit",              \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.clip),                              \
     .default_value = "1", .min = 0, .max = 1e9},                                                  \
    {.name = "batch_size",                                                                         \
     .help = "texts or sentences per step; 0 takes 32, or fewer to give an epoch 64 steps",        \
     .type = LK_OPTION_INT, .offset = offsetof(Type, training.batch_size),                         \
     .default_value = "0", .min = 0, .max = 65536},                                                \
    {.name = "epochs", .help = "the most passes over the training data",                           \
     .type = LK_OPTION_INT, .offset = offsetof(Type, training.epochs),                             \
     .default_value = "50", .min = 1, .max = 10000},                                               \
    {.name = "dev_share",                                                                          \
     .help = "without dev data, the share of the training data held out in its place; if that is " \
             "under 20 texts or sentences, none is, and the training loss is watched",             \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.dev_share),                         \
     .default_value = "0.1", .min = 0, .max = 0.5},                                                \
    {.name = "patience",                                                                           \
     .help = "stop after this many epochs with no new best dev loss or accuracy; the most "        \
             "accurate epoch is kept",                                                             \
     .type = LK_OPTION_INT, .offset = offsetof(Type, training.patience),                           \
     .default_value = "5", .min = 1, .max = 10000},                                                \
    {.name = "plateau",                                                                            \
     .help = "lower the learning rate after this many such epochs",                                \
     .type = LK_OPTION_INT, .offset = offsetof(Type, training.plateau),                            \
     .default_value = "3", .min = 1, .max = 10000},                                                \
    {.name = "plateau_factor", .help = "what a plateau multiplies the learning rate by",           \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.plateau_factor),                    \
     .default_value = "0.2", .min = 0, .above_min = TRUE, .max = 1},                               \
    {.name = "unknown_rate",                                                                       \
     .help = "how often training puts the unknown id in the place of an id seen once; for an id "  \
             "seen n times, that over the fourth root of n",                                       \
     .type = LK_OPTION_REAL, .offset = offsetof(Type, training.unknown_rate),                      \
     .default_value = "0.6", .min = 0, .max = 0.9},                                                \
    {.name = "average", .help = "score and keep a running average of the weights, not the last",   \
     .type = LK_OPTION_BOOL, .offset = offsetof(Type, training.average), .default_value = "true"}
/* clang-format on */

/* Trains a network that has layers but no weights, stores the best, and reports each epoch. */
gboolean network_train(Network *network, const Training *training, LkFit *fit, GError **error);
