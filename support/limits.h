/* The limits past which a program is refused. docs/limits.md states them, and tests/test_limits.py tests them. */
#ifndef AKC_SUPPORT_LIMITS_H
#define AKC_SUPPORT_LIMITS_H

enum {
    /* The text */
    MOST_BRACKETS = 200,
    MOST_INDENTS = 200,
    DEEPEST_TREE = 2000, /* later stages recurse on the syntax tree */

    /* Specialising */
    DEEPEST_CALLS = 500,       /* of the user's functions, each inside the last */
    DEEPEST_EVALUATION = 8000, /* expressions, blocks and calls together; it bounds the stack */
    MOST_NESTED_VERSIONS = 12, /* of a function that calls itself with new types */
    MOST_LOOP_ROUNDS = 40,     /* to settle a loop's types, besides two for each variable that it carries */
    MOST_RESULT_ROUNDS = 20,   /* to settle the result type of a recursive function */
    MOST_RESTARTS = 500,

    /* Values at compile time */
    MOST_TERM_PARTS = 1 << 20, /* the items of a tuple or a dict, at every depth */
    MOST_PASSED_VALUES = 1 << 16,
    LONGEST_UNROLLED_TUPLE = 4096,
    LONGEST_JOINED_STRING = 16384, /* past these two, strings are joined at run time */
    MOST_STRING_WORDS = 256,

    /* The whole compilation's memory, which also bounds its time */
    BASE_BUDGET_MIB = 1024,
    BUDGET_KIB_PER_BYTE = 64, /* of source */
};

#endif
