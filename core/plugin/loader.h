/* Finds plugins by name and opens them. A plugin is a module, or a file that a bridge reads
 * (see LkBridge); either stays loaded until the process ends. */
#pragma once

#include "core/base/session.h"

/* The installed plugin folder, which lies beside the loaded library; or a file in it. */
char *lk_installed_path(const char *name);
char *lk_installed_model_path(const char *name);
#define LK_READY_MODEL "ready"

/* The folders to search, in order. */
GStrv lk_plugin_folders(const LkHost *host);
/* The modules in them, by path and in order of name; the first of each name. */
GPtrArray *lk_plugin_modules(const LkHost *host);
/* The path of the module of this name. */
char *lk_plugin_locate(const LkHost *host, const char *name, GError **error);
/* Or else a bridge reads it. */
gboolean lk_plugin_is_module(const char *path);

const LkPlugin *lk_plugin_open(const char *path, GError **error);
const LkPlugin *lk_plugin_find(const LkSession *session, const char *name, GError **error);
