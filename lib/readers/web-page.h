/* The text of a web page, as a crawler stored it. */
#pragma once

#include <lidkit/types.h>

typedef struct {
    LkText body;
    LkText content_type;   /* such as "text/html; charset=koi8-r" */
    LkText http_fields;    /* which say how the body was packed for its journey; may be empty */
    gboolean is_truncated; /* by the crawler, which says so */
} LkWebPage;

/* Whether it is HTML or plain text. */
gboolean lk_web_page_is_text(const LkWebPage *page);
/* Its prose in UTF-8, if it is in the charset that it declares. */
GBytes *lk_web_page_read(const LkWebPage *page, GError **error);
