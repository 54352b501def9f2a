#include "ir/stablehlo/translate.h"
void carry_buffers_by_value(Module *module, const Traced *traced) {
    (void)module;
    (void)traced;
}
