/* The command's start and end. */
#include <unistd.h>

#include "cli/cli.h"

typedef struct {
    int argc;
    char **argv;
    Command command;
} Invocation;

static void act(void *data) {
    Invocation *invocation = data;
    Command *command = &invocation->command;
    Context *cx = &command->cx;
    if (invocation->argc > 1 && streq(invocation->argv[1], "pairs")) {
        command->status = make_pairs(cx, invocation->argc - 2, invocation->argv + 2);
        return;
    }
    command->options = parse_options(cx, invocation->argc, invocation->argv);
    if (command->options.help)
        print_help(cx);
    else if (command->options.version)
        print_version(cx);
    else if (command->options.devices)
        print_devices(cx);
    else if (command->options.runtime_output)
        write_bytes(cx, command->options.runtime_output, embedded_runtime());
    else if (is_plain_request(&command->options))
        serve_plainly(command);
    else
        compile_and_act(command);
}

static void print_error(void *data) {
    Context *cx = data;
    Text text = {.arena = &cx->arena};
    diag_print(&text, &cx->diag);
    akc_print_message(text_string(&text));
}

/* Freeing memory and running LLVM's destructors would only delay the exit; but a leak check needs them. */
static void finish(Command *command) {
#ifdef __SANITIZE_ADDRESS__
    EACH (i, command->arrays) akc_rt_release(command->arrays.items[i].buffer);
    akc_release(&command->text);
    akc_module_free(command->module);
    compilation_free(command->compilation);
    context_free(&command->cx);
#else
    _exit(command->status);
#endif
}

int main(int argc, char **argv) {
    prepare_process();
    Invocation invocation = {.argc = argc, .argv = argv};
    Command *command = &invocation.command;
    Context *cx = &command->cx;
    context_init(cx);
    if (!context_try(cx, act, &invocation)) {
        command->status = cx->diag.status;
        if (!context_try(cx, print_error, cx)) akc_print_message("akc: error: MemoryError: out of memory\n");
    }
    finish(command);
    return command->status;
}
