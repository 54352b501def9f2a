/* Notebook commands. Those that only set the notebook up are passed over, and the code under %time is compiled. */
#include "frontend/syntax/notebook.h"

#include "frontend/parse.h"
#include "frontend/syntax/build.h"
#include "frontend/syntax/refuse.h"

typedef enum {
    COMMAND_UNKNOWN,
    COMMAND_SETTING,    /* it does nothing to the program */
    COMMAND_WRAPPER,    /* it runs its code once */
    COMMAND_EXPERIMENT, /* it runs its code any number of times, and keeps none of the variables */
} CommandKind;

static bool is_listed(const char *words, const char *word, size_t length) {
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t found = strcspn(at, " ");
        if (found == length && memcmp(at, word, length) == 0) return true;
        at += found;
    }
    return false;
}

static CommandKind kind_of_magic(const char *name, size_t length) {
    static const char *const names[] = {
        [COMMAND_SETTING] = "aimport autoreload clear conda config env load_ext ls lsmagic mamba matplotlib pdb pinfo "
                            "pinfo2 pip precision pwd reload_ext set_env uv watermark who whos xmode",
        [COMMAND_WRAPPER] = "capture time",
        [COMMAND_EXPERIMENT] = "lprun memit mprun prun timeit",
    };
    for (CommandKind kind = COMMAND_SETTING; kind <= COMMAND_EXPERIMENT; kind++)
        if (is_listed(names[kind], name, length)) return kind;
    return COMMAND_UNKNOWN;
}

static void note_left_out(Context *cx, Span at, const char *what) {
    span_print_position(&cx->notes, at);
    text_printf(&cx->notes, ": note: leaving out this %s\n", what);
}

/* Installing and listing are what a notebook's first cells do. Any other command may have made a file. */
static void pass_over_shell_command(Context *cx, Span at, const char *command) {
    command += strspn(command, " \t");
    if (!is_listed("apt apt-get conda ls lscpu mamba nvcc nvidia-smi pip pip3 uv", command, strcspn(command, " \t\n")))
        note_left_out(cx, at, "shell command");
}

const char *code_in_command(Context *cx, Span line) {
    const char *text = span_text(line), *end = text + (line.end - line.start);
    if (text[0] == '!') {
        pass_over_shell_command(cx, line, text + 1);
        return NULL;
    }
    bool is_for_cell = text[1] == '%';
    const char *name = text + 1 + is_for_cell;
    size_t length = strcspn(name, " \t\n");
    const char *code = name + length + strspn(name + length, " \t");
    CommandKind kind = kind_of_magic(name, length);
    if (kind == COMMAND_UNKNOWN)
        REFUSE_WITH_HINT(cx, line, "remove the line, or make it a comment",
                         "a line that starts with '%%' is a notebook command, not Python code");
    /* A script does not say where a cell ends, so its lines run once, like any others. */
    if (kind == COMMAND_EXPERIMENT && !is_for_cell) note_left_out(cx, line, "notebook command, which only measures");
    return kind == COMMAND_WRAPPER && !is_for_cell && code < end ? code : NULL;
}

/* ---- Exports */

typedef struct {
    AstVisitor visitor;
    Context *cx;
} Expander;

/* The name of the method in `get_ipython().method("text", ...)`, or NULL. */
static Name notebook_method(const Stmt *stmt) {
    if (stmt->kind != STMT_EXPR || stmt->value->kind != EXPR_CALL || !stmt->value->call.args.count) return NULL;
    const Expr *method = stmt->value->call.callee;
    const Expr *shell = method->kind == EXPR_ATTRIBUTE ? method->attribute.object : method;
    if (shell == method || shell->kind != EXPR_CALL || shell->call.callee->kind != EXPR_NAME) return NULL;
    EACH (i, stmt->value->call.args)
        if (stmt->value->call.args.items[i]->kind != EXPR_STRING) return NULL;
    return streq(shell->call.callee->name, "get_ipython") ? method->attribute.name : NULL;
}

/* The statement becomes `if True:` around the code, whose messages name the call that it was in. */
static void replace_with_code(Context *cx, Stmt *stmt, const char *code) {
    Source *cell = NEW(&cx->arena, Source);
    const char *path = arena_printf(&cx->arena, "<cell at %s:%u>", stmt->span.source->path, stmt->span.line);
    *cell = (Source){.path = path, .text = code, .length = strlen(code)};
    Expr *always = arena_copy(&cx->arena, &(Expr){.kind = EXPR_BOOL, .span = stmt->span, .truth = true}, sizeof(Expr));
    StmtList body = parse_module(cx, cell);
    *stmt = (Stmt){.kind = body.count ? STMT_IF : STMT_PASS, .span = stmt->span, .branch = {always, body, {0}}};
}

static void expand_call(Context *cx, Stmt *stmt, Name method) {
    ExprList args = stmt->value->call.args;
    const char *name = args.items[0]->string.bytes;
    CommandKind kind = COMMAND_SETTING;
    if (is_listed("system getoutput", method, strlen(method)))
        pass_over_shell_command(cx, stmt->span, name);
    else if (is_listed("magic run_line_magic run_cell_magic", method, strlen(method)))
        kind = kind_of_magic(name, strcspn(name, " "));
    else
        return;
    if (kind == COMMAND_EXPERIMENT) note_left_out(cx, stmt->span, "notebook command, which only measures");
    if (kind == COMMAND_WRAPPER)
        replace_with_code(cx, stmt, args.count > 1 ? args.items[args.count - 1]->string.bytes : strchrnul(name, ' '));
    else if (kind != COMMAND_UNKNOWN)
        stmt->kind = STMT_PASS;
}

static void expand_stmt(AstVisitor *visitor, const Stmt *stmt) {
    Name method = notebook_method(stmt);
    if (method)
        expand_call(((Expander *)visitor)->cx, (Stmt *)stmt, method);
    else
        visit_stmt_children(visitor, stmt);
}

static void skip_expr(AstVisitor *visitor, const Expr *expr) {
    (void)visitor, (void)expr;
}

void expand_notebook_calls(Context *cx, const Source *source, StmtList module) {
    if (source->is_library || !strstr(source->text, "get_ipython")) return;
    Expander expander = {{skip_expr, expand_stmt}, cx};
    EACH (i, module) expand_stmt(&expander.visitor, module.items[i]);
}
