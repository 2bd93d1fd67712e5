/* Turns two ways of dying into errors: a model that is overwritten in use, and memory running out.
 * A library may do neither, since signals and GLib's log belong to the program. */
#pragma once

#include <lidkit/lidkit.h>

void install_guards(void);

/* Has the host map its models, which starts faster than reading, and shares memory between
 * processes. The host must last. */
void guard_model(LkHost *host);
/* Fails once a mapped model has been written to. Nothing may be printed without asking. */
gboolean check_model_unchanged(GError **error);
