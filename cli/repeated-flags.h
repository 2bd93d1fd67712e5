/* What a flag that takes one value means when it is given again. Its placeholder in --help decides:
 * lists, shown with a comma, add up; a second FILE, DIR, PATH or MODEL is refused; and of any other
 * values the last wins. */
#pragma once

#include <glib.h>

/* Returns an array in which add_flags() gathers every value of such flags. */
GPtrArray *repeated_flags_new(void);
void add_flags(GOptionContext *parser, const GOptionEntry *flags, GPtrArray *repeated);
/* After parsing, gives each flag's variable its one value. */
gboolean settle_repeated_flags(const GPtrArray *repeated, GError **error);
