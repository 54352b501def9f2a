#include "ir/stablehlo/stablehlo.h"

void stablehlo_print(Module *module, const Traced *traced, PassObserver *observer, Text *out) {
    (void)observer;
    (void)out;
    diag_error(module->cx, *traced->loc, NULL, "StableHLO is not supported yet");
    diag_raise(module->cx);
}
