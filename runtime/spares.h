/* Memory for small buffers. Each thread keeps freed blocks of each size, so that a loop which makes and drops
 * temporaries stops calling the allocator after its first iteration. */
#ifndef AKC_RUNTIME_SPARES_H
#define AKC_RUNTIME_SPARES_H

#include "runtime/common.h"

/* Sizes run from 16 bytes to 1 MiB. Returns NULL if there is no memory. A block is given back with the size that it was
 * asked for. */
void *akc_spare_take(int64_t size);
void akc_spare_give(void *block, int64_t size);

#endif
