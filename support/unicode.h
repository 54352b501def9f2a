/* Characters of valid UTF-8 text. */
#ifndef AKC_SUPPORT_UNICODE_H
#define AKC_SUPPORT_UNICODE_H

#include "support/context.h"

typedef struct {
    uint32_t code;
    int bytes;
    int columns;     /* on a terminal: 0, 1 or 2 */
    bool is_visible; /* it is neither a space, nor a control or formatting character */
} Character;

/* A byte that starts no character counts as an invisible one. */
Character character_at(const char *text);
/* Interns an identifier in NFKC, as Python compares them: the micro sign and the Greek mu are one name. */
Name intern_identifier(Context *cx, const char *text, size_t length);

#endif
