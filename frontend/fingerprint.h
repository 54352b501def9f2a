/* Digests of a source that leave out its comments, layout, imports and the values of its constants. */
#ifndef AKC_FRONTEND_FINGERPRINT_H
#define AKC_FRONTEND_FINGERPRINT_H

#include "support/context.h"

typedef struct {
    /* Its own names are numbered in the order of their first use. Attributes, keywords of calls, built-ins and imported
     * names count as they are spelt. */
    uint64_t meaning[2];
    uint64_t outline; /* all names count as one, so sources of one meaning have one outline */
    int token_count;
} Fingerprint;

/* Sources with different salts never match. It raises the lexer's errors. */
Fingerprint fingerprint_of(Context *cx, const Source *source, uint64_t salt);

#endif
