/* The verifier accepts a sound function, and names the rule that each kind of broken one breaks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ir/builder.h"

/* func(x: i64, test: bool) -> i64 { block { if test { exit x + x } {}; yield x } } */
typedef struct {
    Module *module;
    Func *fn;
    Op *block, *choice, *sum, *exit;
} Sample;

typedef struct {
    void (*spoil)(const Sample *sample); /* or NULL */
    const char *rule;
} Fault;

static Sample build_sample(Context *cx) {
    Sample s = {.module = module_new(cx)};
    s.fn = func_new(s.module, "sample", NULL);
    PUSH(s.module->arena, s.fn->result_types, TY_I64);
    Builder b = {.module = s.module, .region = s.fn->body};
    Value *x = region_add_param(s.module, b.region, TY_I64), *test = region_add_param(s.module, b.region, TY_BOOL);
    s.block = build_op(&b, OP_BLOCK, (ValueList){0});
    build_enter(&b, s.block);
    s.choice = build_if(&b, test);
    s.sum = build2(&b, OP_ADD, x, x)->op;
    build_exit(&b, s.block, s.sum->results);
    s.exit = b.region->last;
    build_leave(&b);
    build_enter(&b, s.choice);
    build_close(&b, (ValueList){0});
    build_close(&b, VALUES(x));
    build_op(&b, OP_YIELD, VALUES(op_add_result(s.module, s.block, TY_I64)));
    return s;
}

static void verify(void *module) {
    module_verify(module, "a test");
}

static void check(void **state) {
    const Fault *fault = *state;
    Context cx;
    context_init(&cx);
    Sample sample = build_sample(&cx);
    if (fault->spoil) fault->spoil(&sample);
    assert_int_equal(context_try(&cx, verify, sample.module), !fault->spoil);
    if (fault->spoil) assert_non_null(strstr(cx.diag.message, fault->rule));
    context_free(&cx);
}

static void mix_types(const Sample *s) {
    s->sum->args.items[1] = const_real(s->module, TY_F64, 1);
}

static void use_outside_its_region(const Sample *s) {
    s->fn->body->last->args.items[0] = result(s->sum);
}

static void use_before_definition(const Sample *s) {
    s->sum->args.items[0] = result(s->block);
}

static void drop_terminator(const Sample *s) {
    op_remove(s->exit);
}

static void follow_terminator(const Sample *s) {
    build_op(&(Builder){.module = s->module, .region = s->exit->parent}, OP_UNREACHABLE, (ValueList){0});
}

static void exit_with_nothing(const Sample *s) {
    s->exit->args.count = 0;
}

static void exit_from_an_if(const Sample *s) {
    s->exit->target = s->choice;
}

static void return_another_type(const Sample *s) {
    s->fn->result_types.items[0] = TY_F64;
}

#define FAULT(spoil, rule)                                                                                             \
    {                                                                                                                  \
        #spoil, check, NULL, NULL, &(Fault) {                                                                          \
            spoil, rule                                                                                                \
        }                                                                                                              \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        {"sound", check, NULL, NULL, &(Fault){0}},
        FAULT(mix_types, "the types of the signature"),
        FAULT(use_outside_its_region, "defined before it is used"),
        FAULT(use_before_definition, "defined before it is used"),
        FAULT(drop_terminator, "ends in a terminator"),
        FAULT(follow_terminator, "a terminator comes last"),
        FAULT(exit_with_nothing, "the types that their target takes"),
        FAULT(exit_from_an_if, "the types that their target takes"),
        FAULT(return_another_type, "the types that their target takes"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
