/* Empty tables for the dialects that have no writer. */
#include "cli/generator/draft.h"

__attribute__((weak)) const Category numpy_categories[] = {{NULL, NULL}}, jax_categories[] = {{NULL, NULL}};
