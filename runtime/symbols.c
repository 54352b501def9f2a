/* The addresses of the functions in calls.def, by name. */
#include <string.h>

#include "runtime/calls.h"

static const struct {
    const char *name;
    void *address;
} symbols[] = {
#define CALL(name, result, parameters, effects) {#name, (void *)akc_rt_##name},
#include "runtime/calls.def"
#undef CALL
};

void *akc_runtime_symbol(const char *name) {
    static const char prefix[] = "akc_rt_";
    if (strncmp(name, prefix, strlen(prefix)) == 0) name += strlen(prefix);
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (strcmp(symbols[i].name, name) == 0) return symbols[i].address;
    return NULL;
}
