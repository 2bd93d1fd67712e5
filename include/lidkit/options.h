/* Option tables. One table drives a plugin's parsing, validation, help and reference page.
 * Include <lidkit/plugin.h>, not this file. */
#pragma once

#include <lidkit/types.h>

G_BEGIN_DECLS

typedef struct {
    int min, max;
} LkRange;

/* The items of a comma-separated value. Each list type fills the members that it needs. */
typedef struct {
    size_t count;
    const char *const *names; /* ends in NULL */
    const double *numbers;
} LkList;

/* Each type, with the C type of the field that receives it. The core owns strings and lists. */
typedef enum {
    LK_OPTION_BOOL,    /* gboolean */
    LK_OPTION_INT,     /* int */
    LK_OPTION_REAL,    /* double */
    LK_OPTION_STRING,  /* const char * */
    LK_OPTION_CHOICE,  /* int: an index into `choices` */
    LK_OPTION_RANGE,   /* LkRange: "1-5" or "3" */
    LK_OPTION_NAMES,   /* LkList of names */
    LK_OPTION_INTS,    /* LkList of whole numbers */
    LK_OPTION_REALS,   /* LkList of numbers */
    LK_OPTION_WEIGHTS, /* LkList of names and numbers: "en=3, de", where a bare name weighs 1 */
    LK_OPTION_PATHS,   /* LkList of names: files for `fit` to read, never saved in a model */
} LkOptionType;

/* A table ends with {0}. */
typedef struct {
    const char *name;
    const char *help; /* a phrase, with no capital and no full stop */
    LkOptionType type;
    size_t offset;              /* of the field in the plugin's instance */
    const char *default_value;  /* as a user would type it; NULL leaves the field zeroed */
    double min, max;            /* inclusive bounds on each number; both 0 for none */
    gboolean above_min;         /* excludes `min` itself */
    gboolean required;          /* the config must give it */
    const char *const *choices; /* from LK_CHOICES() */
} LkOption;

/* The name and offset of an option that is called after its field. */
#define LK_FIELD(Type, field) .name = #field, .offset = offsetof(Type, field)
#define LK_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

G_END_DECLS
