/* Reads a module: its header, its functions and their directives. Then links the calls. */
#include <stdlib.h>

#include "parser.h"
#include "settings.h"

static void parse_version(Parser *parser) {
    expect(parser, ".version");
    int version = parser->module->version = parse_dotted(parser->token.text), newest = newest_ptx_version();
    if (version < 0) unexpected(parser, "a version");
    Token token = advance(parser);
    if (version <= newest) return;
    parser->error->result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    reject(parser, token.line, "unsupported .version %s; the driver's is %d.%d", token.text, newest / 10, newest % 10);
}

/* The PTX version that introduced a target, or 0 if there is no such target. */
static int first_version_for(int target) {
    static const int versions[][2] = {{50, 40}, {52, 41},  {53, 42},  {60, 50},  {61, 50},  {62, 50},  {70, 60},
                                      {72, 61}, {75, 63},  {80, 70},  {86, 71},  {87, 74},  {88, 90},  {89, 78},
                                      {90, 78}, {100, 86}, {101, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    for (size_t i = 0; i < COUNT(versions); i++)
        if (versions[i][0] == target) return versions[i][1];
    return 0;
}

static void parse_target(Parser *parser) {
    expect(parser, ".target");
    Token name = expect_name(parser);
    const char *suffix = name.text + (strncmp(name.text, "sm_", 3) == 0 ? 3 : 0);
    int target = scan_number(&suffix), device = settings.capability;
    if (!first_version_for(target) || !matches("{,a,f}", suffix))
        reject(parser, name.line, "unknown .target %s", name.text);
    if (parser->module->version < first_version_for(target))
        reject(parser, name.line, "this .version does not support .target %s", name.text);
    if (target > device || (*suffix == 'a' && target != device) || (*suffix == 'f' && target / 10 != device / 10))
        reject(parser, name.line, ".target %s does not run on this sm_%d device", name.text, device);
    parser->module->target = target;
    while (accept(parser, ",")) expect_name(parser);
}

static void skip_past(Parser *parser, const char *text) {
    while (parser->token.kind != TOKEN_END && !at(parser, text)) advance(parser);
    expect(parser, text);
}

/* Passes over a directive that is meant for debuggers or the optimiser. */
static bool skip_annotation(Parser *parser) {
    if (at(parser, ".loc") || at(parser, ".file")) {
        int line = parser->token.line;
        while (parser->token.kind != TOKEN_END && parser->token.line == line) advance(parser);
    } else if (at(parser, ".pragma")) {
        skip_past(parser, ";");
    } else if (at(parser, ".section")) {
        skip_past(parser, "}");
    } else {
        return false;
    }
    return true;
}

static void parse_branch_targets(Parser *parser, Symbol *list) {
    Token *labels = NULL;
    do *PUSH(&parser->scratch, labels, list->size) = expect_name(parser);
    while (accept(parser, ","));
    expect(parser, ";");
    list->targets = NEW(&parser->scratch, uint32_t, list->size);
    for (uint64_t i = 0; i < list->size; i++) use_label(parser, labels[i], &list->targets[i]);
}

static void parse_label(Parser *parser) {
    Token name = expect_name(parser);
    expect(parser, ":");
    if (accept(parser, ".branchtargets"))
        parse_branch_targets(parser, declare(parser, name, SYMBOL_TARGETS));
    else
        declare(parser, name, SYMBOL_LABEL)->address = parser->body.function->code_count;
}

static bool at_label(const Parser *parser) {
    return parser->token.kind == TOKEN_NAME && parser->cursor[strspn(parser->cursor, " \t")] == ':';
}

/* Reads a declaration if the next token is one of `spaces`. */
static bool accept_variables(Parser *parser, const char *spaces, bool is_extern) {
    if (!matches(spaces, parser->token.text)) return false;
    parse_variables(parser, word_index(SPACE_NAMES, advance(parser).text + 1), is_extern);
    return true;
}

static void parse_block(Parser *parser) {
    expect(parser, "{");
    open_scope(parser);
    while (!accept(parser, "}")) {
        if (at(parser, "{"))
            parse_block(parser);
        else if (at_label(parser))
            parse_label(parser);
        else if (parser->token.kind != TOKEN_DIRECTIVE)
            parse_instruction(parser);
        else if (accept(parser, ".reg"))
            parse_registers(parser);
        else if (!skip_annotation(parser) && !accept_variables(parser, ".{param,local,shared,global,const}", false))
            reject(parser, parser->token.line, "unknown directive '%s'", parser->token.text);
    }
    close_scope(parser);
}

static void parse_parameters(Parser *parser, Signature *signature) {
    if (!accept(parser, "(") || accept(parser, ")")) return;
    do {
        expect(parser, ".param");
        *PUSH(&parser->module->arena, signature->parameters, signature->parameter_count) = parse_parameter(parser);
    } while (accept(parser, ","));
    expect(parser, ")");
}

static void parse_block_size(Parser *parser, Function *function, uint32_t size[3]) {
    size[0] = expect_integer(parser);
    for (int axis = 1; axis < 3; axis++) size[axis] = accept(parser, ",") ? expect_integer(parser) : 1;
    uint32_t threads = size[0] * size[1] * size[2];
    if (threads < function->max_threads) function->max_threads = threads;
}

static void parse_tuning(Parser *parser, Function *function) {
    for (;;) {
        if (accept(parser, ".maxntid"))
            parse_block_size(parser, function, (uint32_t[3]){0});
        else if (accept(parser, ".reqntid"))
            parse_block_size(parser, function, function->required_block);
        else if (accept(parser, ".minnctapersm") || accept(parser, ".maxnreg"))
            expect_integer(parser);
        else if (!accept(parser, ".noreturn") && !skip_annotation(parser))
            return;
    }
}

/* Finds the function that an earlier prototype declared, or adds it to `scope`. */
static Function *declare_function(Parser *parser, const Scope *scope, Token name) {
    const Symbol *earlier = find_symbol(parser, scope, name.text);
    if (earlier && earlier->kind == SYMBOL_FUNCTION && !earlier->function->code) return earlier->function;
    Module *module = parser->module;
    Function *function = NEW(&module->arena, Function, 1);
    function->name = arena_string(&module->arena, name.text, strlen(name.text));
    const Scope *current = parser->scope;
    parser->scope = scope;
    declare(parser, name, SYMBOL_FUNCTION)->function = function;
    parser->scope = current;
    return *PUSH(&module->arena, module->functions, module->function_count) = function;
}

static void parse_body(Parser *parser, Function *function) {
    parse_block(parser);
    Instr last = {.kind = function->is_kernel ? KIND_EXIT : KIND_RETURN, .line = parser->token.line};
    *PUSH(&parser->scratch, function->code, function->code_count) = last;
    resolve_labels(parser);
    lay_out(function, &parser->scratch);
}

static void parse_function(Parser *parser, bool is_kernel) {
    /* The result comes before the name, so it is read into a draft. */
    Function draft = {.module = parser->module, .is_kernel = is_kernel};
    draft.slot_count = RESERVED_SLOTS;
    draft.max_threads = MAX_BLOCK_THREADS;
    parser->body = (Body){.function = &draft};
    open_scope(parser);
    if (!is_kernel && accept(parser, "(")) {
        expect(parser, ".param");
        draft.signature.result = parse_parameter(parser);
        expect(parser, ")");
    }
    Function *function = declare_function(parser, parser->scope->parent, expect_name(parser));
    draft.name = function->name;
    *function = draft;
    parser->body.function = function;
    parse_parameters(parser, &function->signature);
    parse_tuning(parser, function);
    if (!accept(parser, ";")) parse_body(parser, function);
    close_scope(parser);
}

static void parse_top_level(Parser *parser) {
    if (skip_annotation(parser)) return;
    bool is_extern = at(parser, ".extern");
    if (matches(".{extern,visible,weak,common}", parser->token.text)) advance(parser);
    if (at(parser, ".entry") || at(parser, ".func"))
        parse_function(parser, same(advance(parser).text, ".entry"));
    else if (!accept_variables(parser, ".{global,const,shared}", is_extern))
        unexpected(parser, "a function or a variable");
}

static void check_call(Parser *parser, const Instr *instr) {
    const Function *callee = instr->call->callee;
    if (!callee->code) reject(parser, instr->line, "unresolved external function '%s'", callee->name);
    const Signature *given = &instr->call->arguments, *wanted = &callee->signature;
    bool agrees = !callee->is_kernel && given->parameter_count == wanted->parameter_count &&
                  given->result.size == wanted->result.size;
    for (uint32_t i = 0; agrees && i < given->parameter_count; i++)
        agrees = given->parameters[i].size == wanted->parameters[i].size;
    if (!agrees) reject(parser, instr->line, "the call does not match the definition of '%s'", callee->name);
}

/* Checks a function's calls and gives it its callees' shared variables. Returns whether any were new to it. */
static bool link_calls(Parser *parser, Function *function) {
    uint32_t count = function->shared_used_count;
    for (uint32_t i = 0; i < function->code_count; i++) {
        const Instr *instr = &function->code[i];
        if (instr->kind != KIND_CALL) continue;
        check_call(parser, instr);
        const Function *callee = instr->call->callee;
        for (uint32_t k = 0; k < callee->shared_used_count; k++) use_shared_variable(function, callee->shared_used[k]);
    }
    return function->shared_used_count > count;
}

static void measure_shared(Parser *parser, Function *function) {
    for (uint32_t i = 0; i < function->shared_used_count; i++)
        function->shared_size += parser->module->shared[function->shared_used[i]].size;
    if (function->shared_size > MAX_STATIC_SHARED)
        reject(parser, function->code->line, "'%s' needs too much shared memory", function->name);
    function->max_dynamic_shared = MAX_STATIC_SHARED - function->shared_size;
}

static void link_module(Parser *parser) {
    Module *module = parser->module;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < module->function_count; i++) changed |= link_calls(parser, module->functions[i]);
    }
    for (uint32_t i = 0; i < module->function_count; i++) measure_shared(parser, module->functions[i]);
}

static bool parse_module(Parser *parser, const char *text) {
    if (setjmp(parser->on_error)) return false;
    start_lexer(parser, text);
    open_scope(parser);
    parse_version(parser);
    parse_target(parser);
    expect(parser, ".address_size");
    expect(parser, "64");
    while (parser->token.kind != TOKEN_END) parse_top_level(parser);
    link_module(parser);
    return true;
}

Module *module_load(const char *text, Heap *heap, LoadError *error) {
    Module *module = must_allocate(sizeof *module);
    module->heap = heap;
    PUSH(&module->arena, module->shared, module->shared_count)->base = region_base(DYNAMIC_SHARED);
    Parser *parser = must_allocate(sizeof *parser);
    parser->module = module;
    parser->error = error;
    error->result = CUDA_ERROR_INVALID_PTX;
    bool ok = parse_module(parser, text);
    arena_free(&parser->scratch);
    free(parser);
    if (ok) return module;
    module_free(module);
    return NULL;
}

void module_free(Module *module) {
    for (uint32_t i = 0; i < module->global_count; i++)
        heap_release(module->heap, module->globals[i].address, OWNER_MODULE);
    arena_free(&module->arena);
    free(module);
}
