/* What a run folder records so that the run can be recognised and repeated. */
#pragma once

#include "experiment.h"

/* Versions, seed, checksums and a fingerprint, which depends on the config and on the contents of
 * its data, its plugins and this library, but not on where they lie. */
json_t *lk_manifest_new(const LkExperiment *experiment);

/* The config with every default filled in, and its [sweep]. */
char *lk_manifest_config(const LkExperiment *experiment);
