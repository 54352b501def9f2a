/* --emit=obj, header, shared and exe: what each is called, and how it is made. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/ahead.h"
#include "cli/cli.h"

const char *const product_names[PRODUCT_COUNT] = {
    [PRODUCT_OBJECT] = "obj", [PRODUCT_HEADER] = "header", [PRODUCT_SHARED] = "shared", [PRODUCT_EXECUTABLE] = "exe"};

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *without_extension(Context *cx, const char *path) {
    const char *name = file_name(path), *dot = strrchr(name, '.');
    return dot && dot > name ? arena_string(&cx->arena, path, (size_t)(dot - path)) : path;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino &&
           S_ISREG(a.st_mode);
}

void protect_source(Context *cx, const Options *options, const char *path) {
    if (path && options->path && is_same_file(path, options->path))
        refuse(cx, STATUS_USAGE, "name another file", "the output '%s' would replace the source", path);
}

static const char *binary_path(Context *cx, const Options *options, Product product) {
    if (options->output) return options->output;
    if (!options->path)
        refuse(cx, STATUS_USAGE, NULL, "--emit=%s needs -o when the program comes from standard input",
               product_names[product]);
    const char *stem = without_extension(cx, file_name(options->path));
    return product == PRODUCT_EXECUTABLE ? arena_printf(&cx->arena, "./%s", stem)
           : product == PRODUCT_SHARED   ? arena_printf(&cx->arena, "lib%s.so", stem)
                                         : arena_printf(&cx->arena, "%s.o", stem);
}

/* Whoever may read it may run it. */
static void make_runnable(Context *cx, const char *path) {
    struct stat facts;
    if (streq(path, "-") || stat(path, &facts) || !S_ISREG(facts.st_mode)) return;
    mode_t mode = facts.st_mode & ACCESSPERMS, wanted = mode | (mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2;
    if (mode != wanted && chmod(path, wanted))
        refuse(cx, STATUS_ERROR, NULL, "cannot make '%s' executable: %s", path, strerror(errno));
}

static Bytes make_binary(Command *command, Product product, const char *path) {
    Bytes object;
    check_step(command, compilation_object(command->compilation, &object));
    if (product == PRODUCT_OBJECT) return object;
    return link_object(&command->cx, object, product == PRODUCT_SHARED ? file_name(path) : NULL);
}

static const char *make_header(Command *command) {
    const char *text, *prefix = command->options.prefix;
    check_step(command, compilation_header(command->compilation, prefix ? prefix : "", &text));
    return text;
}

static const char *header_beside(Context *cx, const Options *options, const char *binary) {
    const char *stem = without_extension(cx, options->output ? binary : file_name(options->path));
    const char *path = arena_printf(&cx->arena, "%s.h", stem);
    if (streq(binary, "-") || streq(path, binary))
        refuse(cx, STATUS_USAGE, "the header goes beside it, with the extension .h", "-o must name the file for %s",
               product_names[options->binary]);
    protect_source(cx, options, path);
    return path;
}

static void emit_binary(Command *command) {
    Context *cx = &command->cx;
    const Options *options = &command->options;
    Product product = options->binary;
    const char *path = binary_path(cx, options, product);
    const char *header_path = options->header ? header_beside(cx, options, path) : NULL;
    protect_source(cx, options, path);
    if (streq(path, "-") && isatty(STDOUT_FILENO))
        refuse(cx, STATUS_USAGE, "name a file with -o", "--emit=%s is not for a terminal", product_names[product]);
    const char *header = product == PRODUCT_EXECUTABLE ? NULL : make_header(command);
    write_bytes(cx, path, make_binary(command, product, path));
    if (product != PRODUCT_OBJECT) make_runnable(cx, path);
    if (header_path) write_output(cx, header_path, header);
}

void emit_products(Command *command) {
    const Options *options = &command->options;
    if (options->binary) {
        emit_binary(command);
        return;
    }
    protect_source(&command->cx, options, options->output);
    write_output(&command->cx, options->output, make_header(command));
}
