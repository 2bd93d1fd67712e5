/* What the core reads from a plugin's descriptor. */
#pragma once

#include <lidkit/plugin.h>

/* Checks the descriptor that the module `name` exports. Returns a copy that is as long as this
 * release's LkPlugin, and in which `takes` and `gives` are filled in for every kind. */
LkPlugin *lk_descriptor_adopt(const LkPlugin *exported, const char *name, GError **error);

const char *lk_kind_name(LkKind kind);
const char *lk_flow_name(LkFlow flow);
/* The key with which a config names the plugin's inputs. */
const char *lk_input_key(const LkPlugin *plugin);

/* What a plugin takes apart from text, or 0. */
static inline LkFlow lk_input_flow(const LkPlugin *plugin)
{
    return plugin->takes & ~(unsigned)LK_FLOW_TEXT;
}
