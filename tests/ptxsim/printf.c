/* vprintf(format, arguments), the one external function that the driver gives to kernels. */
#include <stdio.h>

#include "machine.h"

enum { MAX_PRINTF_ARGUMENTS = 32, MAX_STRING = 4096 };

typedef struct {
    Frame *frame;
    const Instr *instr;
    unsigned lane;
    uint64_t format, arguments; /* the addresses of what comes next */
    int32_t argument_count;
} Printer;

static uint64_t read_memory(const Printer *printer, uint64_t address, unsigned size) {
    return read_generic(printer->frame, printer->instr, printer->lane, address, size);
}

static char next_character(Printer *printer) {
    return read_memory(printer, printer->format++, 1);
}

static _Noreturn void refuse(const Printer *printer, const char *why) {
    fault(printer->frame, printer->instr, printer->lane, CUDA_ERROR_LAUNCH_FAILED, "printf has %s", why);
}

static uint64_t next_argument(Printer *printer, unsigned size) {
    if (++printer->argument_count > MAX_PRINTF_ARGUMENTS) refuse(printer, "more than 32 arguments");
    uint64_t address = align_up(printer->arguments, size);
    printer->arguments = address + size;
    return read_memory(printer, address, size);
}

static void print_string(Printer *printer, const char *specification) {
    char text[MAX_STRING];
    uint64_t address = next_argument(printer, 8);
    for (size_t i = 0; (text[i] = read_memory(printer, address + i, 1)); i++)
        if (i + 1 == sizeof text) refuse(printer, "too long a string");
    printf(specification, text);
}

/* Copies a conversion, whose '%' has been read, with each '*' replaced by its argument. Returns its last letter. */
static char read_specification(Printer *printer, char *text, size_t capacity) {
    const size_t longest_piece = sizeof "-2147483648";
    for (size_t length = sprintf(text, "%%"); length + longest_piece < capacity;) {
        char c = next_character(printer);
        length += c == '*' ? sprintf(text + length, "%d", (int32_t)next_argument(printer, 4))
                           : sprintf(text + length, "%c", c);
        if (!c || !strchr("-+ #0123456789.*hl", c)) return c;
    }
    return 0;
}

static void print_conversion(Printer *printer) {
    char specification[64];
    char letter = read_specification(printer, specification, sizeof specification);
    bool is_long = strchr(specification, 'l');
    if (!letter || !strchr(is_long ? "diouxXeEfFgGaA" : "diouxXeEfFgGaAcps%", letter))
        refuse(printer, "an unknown conversion");
    switch (letter) {
    case '%': putchar('%'); return;
    case 's': print_string(printer, specification); return;
    case 'p': printf(specification, (void *)(uintptr_t)next_argument(printer, 8)); return;
    }
    if (strchr("eEfFgGaA", letter))
        printf(specification, f64(next_argument(printer, 8)));
    else if (is_long)
        printf(specification, (long long)next_argument(printer, 8));
    else
        printf(specification, (int)next_argument(printer, 4));
}

void step_printf(Frame *frame, const Instr *instr, Mask active) {
    const Signature *call = &instr->call->arguments;
    EACH_LANE(lane, active) {
        uint8_t *local = frame->local + lane * frame->function->local_size;
        Printer printer = {.frame = frame, .instr = instr, .lane = lane};
        memcpy(&printer.format, local + call->parameters[0].offset, sizeof printer.format);
        memcpy(&printer.arguments, local + call->parameters[1].offset, sizeof printer.arguments);
        for (char c; (c = next_character(&printer));) {
            if (c == '%')
                print_conversion(&printer);
            else
                putchar(c);
        }
        memcpy(local + call->result.offset, &printer.argument_count, call->result.size);
    }
    fflush(stdout);
}
