/* Host memory for large buffers, straight from the kernel. */
#ifndef AKC_RUNTIME_PAGES_H
#define AKC_RUNTIME_PAGES_H

#include "runtime/common.h"

typedef struct {
    char *start; /* NULL when there are none */
    int64_t size;
} Pages;

/* New pages are zero, and cost nothing until they are touched. */
Pages akc_pages_map(int64_t size);
/* Pages that were freed lately and still hold old data, if any fit. Touching them does not fault. */
Pages akc_pages_reuse(int64_t size);
void akc_pages_free(Pages pages);

#endif
