/* Links an object with the runtime, by running the system's C compiler. No shell is involved, and nothing that the user
 * wrote is an argument of its own: the compiler works on files with fixed names in a private folder. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"

/* The runtime travels inside the command, so there is nothing to look for, wherever the command is copied. */
__asm__(".pushsection .rodata.runtime_archive, \"a\"\n"
        "runtime_archive: .incbin \"runtime.a\"\n"
        "runtime_archive_end:\n"
        ".popsection");
extern const char runtime_archive[] __attribute__((visibility("hidden")));
extern const char runtime_archive_end[] __attribute__((visibility("hidden")));

Bytes embedded_runtime(void) {
    return (Bytes){runtime_archive, (size_t)((uintptr_t)runtime_archive_end - (uintptr_t)runtime_archive)};
}

typedef enum { FILE_OBJECT, FILE_RUNTIME, FILE_OUTPUT, FILE_LOG, FILE_COUNT } ScratchFile;

typedef struct {
    Context *cx;
    Bytes object;
    const char *soname;
    const char *paths[FILE_COUNT];
    Bytes linked;
} Job;

static const char how_to_get_one[] = "install gcc or clang, or name a C compiler in CC; --emit=obj needs none";

static void write_scratch(Job *job, ScratchFile file, Bytes contents) {
    AkcReason why;
    if (!akc_write_file(job->paths[file], contents.bytes, contents.length, &why))
        refuse(job->cx, STATUS_ERROR, "name another folder in TMPDIR", "%s", why.text);
}

/* Empty if it cannot be read. */
static Bytes read_scratch(Job *job, ScratchFile file) {
    struct stat facts;
    int descriptor = open(job->paths[file], O_RDONLY | O_CLOEXEC);
    size_t size = descriptor >= 0 && fstat(descriptor, &facts) == 0 ? (size_t)facts.st_size : 0, length = 0;
    char *bytes = arena_alloc(&job->cx->arena, size + 1);
    for (ssize_t got; length < size && (got = read(descriptor, bytes + length, size - length)) > 0;)
        length += (size_t)got;
    if (descriptor >= 0) close(descriptor);
    return length == size ? (Bytes){bytes, length} : (Bytes){"", 0};
}

/* CC is a path, or else a command and its options, as in "ccache gcc". */
static WordList split_command(Context *cx, const char *command) {
    const char *separators = access(command, X_OK) == 0 ? "" : " \t";
    WordList words = {0};
    while (*(command += strspn(command, separators))) {
        size_t length = strcspn(command, separators);
        PUSH(&cx->arena, words, arena_string(&cx->arena, command, length));
        command += length;
    }
    return words;
}

static void add_words(Context *cx, WordList *list, const char *const *words) {
    while (*words) PUSH(&cx->arena, *list, *words++);
}

#define ADD_WORDS(cx, list, ...) add_words(cx, list, (const char *const[]){__VA_ARGS__, NULL})

/* A library keeps its copy of the runtime to itself, and is never unloaded, since its threads may still be waiting. */
static WordList link_command(const Job *job, const char *compiler) {
    Context *cx = job->cx;
    WordList words = split_command(cx, compiler);
    if (job->soname)
        ADD_WORDS(cx, &words, "-shared", "-Wl,--exclude-libs,ALL,-z,nodelete,-Bsymbolic", "-Xlinker",
                  arena_printf(&cx->arena, "-soname=%s", job->soname));
#ifdef __SANITIZE_ADDRESS__
    ADD_WORDS(cx, &words, "-fsanitize=address,undefined");
#endif
    ADD_WORDS(cx, &words, "-o", job->paths[FILE_OUTPUT], job->paths[FILE_OBJECT], job->paths[FILE_RUNTIME],
              "-Wl,--gc-sections,--as-needed", "-pthread", "-ldl", "-lm");
    PUSH(&cx->arena, words, NULL);
    return words;
}

/* Returns 0, or the errno that kept the compiler from starting. */
static int start_compiler(const Job *job, const char *compiler, pid_t *child) {
    WordList words = link_command(job, compiler);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, job->paths[FILE_LOG], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes; /* their mask is empty, so that Ctrl-C reaches it */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int code = posix_spawnp(child, words.items[0], &actions, &attributes, (char *const *)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* Returns the one that started. */
static const char *start_some_compiler(const Job *job, pid_t *child) {
    static const char *const usual[] = {"cc", "gcc", "clang"};
    const char *named = getenv("CC");
    if (named && named[strspn(named, " \t")]) {
        int code = start_compiler(job, named, child);
        if (!code) return named;
        refuse(job->cx, STATUS_ERROR, how_to_get_one, "cannot run '%s', the C compiler that CC names: %s", named,
               strerror(code));
    }
    for (int i = 0; i < COUNT_OF(usual); i++)
        if (!start_compiler(job, usual[i], child)) return usual[i];
    refuse(job->cx, STATUS_ERROR, how_to_get_one, "linking needs a C compiler, and PATH has no cc, gcc or clang");
}

/* If the caller ignores SIGCHLD there is no status to wait for, and the output has to tell. */
static void run_linker(void *data) {
    Job *job = data;
    write_scratch(job, FILE_OBJECT, job->object);
    write_scratch(job, FILE_RUNTIME, embedded_runtime());
    pid_t child;
    const char *compiler = start_some_compiler(job, &child);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    job->linked = read_scratch(job, FILE_OUTPUT);
    if (status == 0 && job->linked.length) return;
    Bytes log = read_scratch(job, FILE_LOG);
    while (log.length && log.bytes[log.length - 1] == '\n') log.length--;
    refuse(job->cx, STATUS_ERROR, "linking needs the C library's development files; CC names another compiler",
           "'%s' could not link the program%s%.*s", compiler, log.length ? ":\n" : "", (int)log.length, log.bytes);
}

/* Its path is absolute, so that the compiler cannot take it for an option. */
static const char *make_scratch_folder(Context *cx) {
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/') parent = "/tmp";
    char *folder = arena_printf(&cx->arena, "%s/akc-XXXXXX", parent);
    if (!mkdtemp(folder))
        refuse(cx, STATUS_ERROR, "name another folder in TMPDIR", "cannot make a folder in '%s': %s", parent,
               strerror(errno));
    return folder;
}

Bytes link_object(Context *cx, Bytes object, const char *soname) {
    static const char *const names[FILE_COUNT] = {"program.o", "libakcrt.a", "output", "log"};
    akc_defer_interrupt(true);
    const char *folder = make_scratch_folder(cx);
    Job job = {cx, object, .soname = soname};
    for (int i = 0; i < FILE_COUNT; i++) job.paths[i] = arena_printf(&cx->arena, "%s/%s", folder, names[i]);
    bool has_linked = context_try(cx, run_linker, &job);
    for (int i = 0; i < FILE_COUNT; i++) unlink(job.paths[i]);
    rmdir(folder);
    akc_defer_interrupt(false);
    if (!has_linked) diag_raise(cx);
    return job.linked;
}
