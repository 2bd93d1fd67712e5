/* The labels of files whose rows have none: "news/sw.txt" is "sw", and so is "sw/doc1.txt". */
#pragma once

#include <lidkit/data.h>

typedef struct {
    char *path;
    unsigned depth; /* how many of the folders around it were listed to find it */
} LkDataFile;

typedef struct LkFileLabels LkFileLabels;

/* Borrows `files`, an array of LkDataFile, all of which bear on what their labels are.
 * `label_from` is that of LkReadOptions. */
LkFileLabels *lk_file_labels_new(const GArray *files, const char *label_from, GError **error);
/* For g_free(). Fails where either the files or the folders could be named after labels. */
char *lk_file_label(LkFileLabels *labels, const LkDataFile *file, GError **error);
void lk_file_labels_free(LkFileLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkFileLabels, lk_file_labels_free)
