/* How each operator is written. */
#include "frontend/ast.h"

const char *operator_symbol(Operator op) {
    static const char *const symbols[] = {
        [OPR_ADD] = "+",         [OPR_SUB] = "-",   [OPR_MUL] = "*",         [OPR_DIV] = "/",     [OPR_FLOORDIV] = "//",
        [OPR_MOD] = "%",         [OPR_POW] = "**",  [OPR_MATMUL] = "@",      [OPR_LSHIFT] = "<<", [OPR_RSHIFT] = ">>",
        [OPR_BITAND] = "&",      [OPR_BITOR] = "|", [OPR_BITXOR] = "^",      [OPR_EQ] = "==",     [OPR_NE] = "!=",
        [OPR_LT] = "<",          [OPR_LE] = "<=",   [OPR_GT] = ">",          [OPR_GE] = ">=",     [OPR_IS] = "is",
        [OPR_IS_NOT] = "is not", [OPR_IN] = "in",   [OPR_NOT_IN] = "not in", [OPR_NEG] = "-",     [OPR_POS] = "+",
        [OPR_INVERT] = "~",      [OPR_NOT] = "not", [OPR_AND] = "and",       [OPR_OR] = "or",
    };
    return symbols[op];
}
