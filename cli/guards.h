/* Turns two ways of dying into errors: a model that is overwritten in use, and memory running out.
 * A library may do neither, since signals and GLib's log belong to the program. */
#pragma once

#include <lidkit/lidkit.h>

void install_guards(void);

/* For LkHost.read_model. Mapping starts faster than reading, and shares memory between processes.
 */
GBytes *map_model(void *data, const char *path, GError **error);
/* Fails once the mapped model has been written to. Nothing may be printed without asking. */
gboolean check_model_unchanged(GError **error);
