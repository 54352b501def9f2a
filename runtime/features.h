/* Sets of x86 extensions, with a bit for each row of features.def. */
#ifndef AKC_RUNTIME_FEATURES_H
#define AKC_RUNTIME_FEATURES_H

typedef enum {
#define FEATURE(id, name, level) AKC_FEATURE_##id,
#include "runtime/features.def"
#undef FEATURE
    AKC_FEATURE_COUNT
} AkcFeature;

enum { AKC_HIGHEST_CPU_LEVEL = 4 };

const char *akc_feature_name(AkcFeature feature);
/* Those of this machine. */
unsigned akc_cpu_features(void);
/* Those of x86-64-v3, for level 3. */
unsigned akc_level_features(int level);
/* "x86-64" for level 1, and "x86-64-v3" for level 3. */
const char *akc_level_name(int level);

#endif
