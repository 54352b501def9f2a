/* --help and --version. */
#include "cli/cli.h"

static const char synopsis[] =
    "akc compiles Numba and NumPy programs for CPUs and NVIDIA GPUs.\n"
    "\n"
    "usage: akc FILE.py [--device=cpu|gpu|auto]\n"
    "       akc FILE.py --entry=NAME [--arg=VALUE]... [--grid=G --block=B] [--out=FILE.npy]...\n"
    "       akc FILE.py --emit=STAGE[,STAGE] [-o FILE] [--entry=NAME] [--sig=TYPES] [--arch=sm_NN]\n"
    "       akc FILE.py --emit=exe|shared|obj|header [-o FILE] [--cpu=LEVEL]\n"
    "       akc FILE.py --compare [--rtol=R] [--atol=A]\n"
    "       akc pairs ...    (source and IR pairs as JSON Lines; see akc pairs --help)\n"
    "       akc --devices | --version | --help\n"
    "\n"
    "With no FILE, or with -, the program is read from standard input.\n"
    "Options take --name=value or --name value, before or after the file.\n";

static const char epilogue[] =
    "\n"
    "Environment: AKC_DEVICE and AKC_NUM_THREADS are defaults for --device and --threads; AKC_GPU_THRESHOLD; "
    "NO_COLOR.\n"
    "Exit status: 0 success, 1 error in the program or mismatch, 2 wrong usage, 3 missing device, 70 bug in akc.\n";

void print_help(Context *cx) {
    Text out = {.arena = &cx->arena};
    text_puts(&out, synopsis);
#define SECTION(title) text_puts(&out, "\n" title ":\n");
#define OPTION(id, name, placeholder, help) describe_option(&out, name, placeholder, help);
#include "cli/options.def"
#undef OPTION
#undef SECTION
    text_puts(&out, epilogue);
    write_output(cx, NULL, text_string(&out));
}

void print_version(Context *cx) {
    write_output(cx, NULL, arena_printf(&cx->arena, "akc %s (LLVM %s)\n", akc_version(), target_llvm_version()));
}
