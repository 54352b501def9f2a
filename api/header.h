/* How C sees the functions that an object file exports. */
#ifndef AKC_API_HEADER_H
#define AKC_API_HEADER_H

#include "ir/exports.h"

/* Gives each function its symbol. A name that has to change gets a note. */
void name_exports(Context *cx, Exports *exports, const char *prefix);
/* For functions that have been named. */
const char *header_text(Arena *arena, const Exports *exports, const char *source_path);

#endif
