/* Which x86 extensions this machine has. */
#include "runtime/features.h"

#include <stdlib.h>

static const struct {
    const char *name;
    int level;
} features[] = {
#define FEATURE(id, name, level) {name, level},
#include "runtime/features.def"
#undef FEATURE
};

const char *akc_feature_name(AkcFeature feature) {
    return features[feature].name;
}

/* A program's constructor may get here before the compiler's own has looked at the CPU. */
unsigned akc_cpu_features(void) {
    __builtin_cpu_init();
    unsigned found = 0;
#define FEATURE(id, name, level) found |= (unsigned)!!__builtin_cpu_supports(name) << AKC_FEATURE_##id;
#include "runtime/features.def"
#undef FEATURE
    return getenv("AKC_WITHOUT_F16C") ? found & ~(1U << AKC_FEATURE_F16C) : found;
}

unsigned akc_level_features(int level) {
    unsigned found = 0;
    for (int i = 0; i < AKC_FEATURE_COUNT; i++) found |= (unsigned)(features[i].level <= level) << i;
    return found;
}

const char *akc_level_name(int level) {
    static const char *const names[AKC_HIGHEST_CPU_LEVEL] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    return names[level - 1];
}
