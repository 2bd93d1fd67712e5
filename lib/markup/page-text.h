/* An HTML page as plain text. */
#pragma once

#include <lidkit/types.h>

/* Its prose with references read, a line for each block, and no blank line. */
GString *lk_page_text(LkText html);
