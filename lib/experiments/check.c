/* Describes a config's data without training. */
#include "core/pipeline/model.h"
#include "experiment.h"

#undef lk_check
char *lk_check(const LkConfig *config, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(LkExperiment) experiment = lk_experiment_new(config, session, LK_AIM_TO_CHECK, error);
    if (!experiment)
        return NULL;
    const LkSetting *setting = experiment->settings->pdata[0];
    json_t *steps = json_array();
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        json_array_append_new(steps, json_pack("{ss ss ss}", "name", node->name, "kind",
                                               node->section->kind, "plugin", node->plugin->name));
    }
    g_autoptr(json_t) document =
        json_pack("{ss si so sO so}", "unit", lk_unit_name(setting->corpus->unit), "settings",
                  (int)experiment->settings->len, "steps", steps, "data", setting->data_summary,
                  "warnings", lk_session_warnings(session));
    return lk_json_dump(document);
}
