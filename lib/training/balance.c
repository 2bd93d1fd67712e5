#include "balance.h"

#include "split.h"

/* The items that count, as an array of size_t per label. */
static GPtrArray *group_by_label(const LkItems *items)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t label = 0, count = lk_items_label_count(items); label < count; label++)
        g_ptr_array_add(groups, g_array_new(FALSE, FALSE, sizeof(size_t)));
    for (size_t i = 0; i < items->batch.count; i++)
        if (items->weights[i] > 0)
            g_array_append_val(groups->pdata[items->labels[i]], i);
    for (guint i = groups->len; i > 0; i--)
        if (((const GArray *)groups->pdata[i - 1])->len == 0)
            g_ptr_array_remove_index(groups, i - 1);
    return groups;
}

/* Repeats each item equally often, and a random few once more, to make `target` in all. */
static void resample(LkSet *set, GArray *group, size_t target, GRand *random)
{
    size_t *members = (size_t *)group->data;
    lk_shuffle(members, group->len, random);
    for (size_t i = 0; i < group->len; i++) {
        size_t repeats = target / group->len + (i < target % group->len);
        set->weights[members[i]] *= (float)repeats;
    }
}

static double total_weight(const LkSet *set, const GArray *group)
{
    double total = 0;
    for (guint i = 0; i < group->len; i++)
        total += set->weights[g_array_index(group, size_t, i)];
    return total;
}

void lk_set_balance(LkSet *set, LkBalance balance, uint32_t seed)
{
    if (balance == LK_BALANCE_NONE)
        return;
    g_autoptr(GPtrArray) groups = group_by_label(&set->items);
    size_t least = SIZE_MAX;
    size_t most = 0;
    double total = 0;
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        least = MIN(least, group->len);
        most = MAX(most, group->len);
        total += total_weight(set, group);
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint i = 0; i < groups->len; i++) {
        GArray *group = groups->pdata[i];
        if (balance != LK_BALANCE_WEIGHTS) {
            resample(set, group, balance == LK_OVERSAMPLE ? most : least, random);
            continue;
        }
        double factor = total / groups->len / total_weight(set, group);
        for (guint j = 0; j < group->len; j++)
            set->weights[g_array_index(group, size_t, j)] *= (float)factor;
    }
}

LkSet *lk_set_cap_labels(const LkSet *set, size_t most)
{
    const LkItems *items = &set->items;
    g_autofree size_t *seen = g_new0(size_t, lk_items_label_count(items));
    g_autofree uint8_t *is_surplus = g_new(uint8_t, items->batch.count);
    for (size_t i = 0; i < items->batch.count; i++)
        is_surplus[i] = seen[items->labels[i]]++ >= most;
    if (!lk_items_by_sentence(items).starts_sentence)
        return lk_set_part(set, is_surplus, FALSE);

    LkSet *capped = lk_set_part(set, NULL, 0);
    for (size_t i = 0; i < items->batch.count; i++)
        capped->weights[i] *= (float)!is_surplus[i];
    return capped;
}
