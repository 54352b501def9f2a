/* --arg and --out: arrays between .npy files and the words of the entry, laid out as frontend.h says. */
#include <sys/stat.h>

#include "cli/cli.h"

static bool is_regular_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* No expression starts as "/dev/stdin" does. A word such as "table.csv" is a file if there is one, which the reader
 * then takes or refuses by its contents. */
static bool names_file(const char *word) {
    const char *dot = strrchr(word, '.');
    if (word[0] == '/' || strncmp(word, "./", 2) == 0 || strncmp(word, "../", 3) == 0) return true;
    if (!dot) return false;
    bool is_number = strspn(word, "0123456789.+-e") == strlen(word);
    return streq(dot, ".npy") || streq(dot, ".npz") || (!is_number && is_regular_file(word));
}

static EntryArgument load_argument(Command *command, const char *word) {
    if (!names_file(word)) return (EntryArgument){.expression = word};
    AkcArray array;
    AkcReason why;
    if (!akc_npy_load(word, &array, &why)) refuse(&command->cx, STATUS_USAGE, NULL, "%s", why.text);
    PUSH(&command->cx.arena, command->arrays, array);
    return (EntryArgument){.dtype = array.dtype, .rank = array.rank};
}

void load_arguments(Command *command) {
    WordList words = command->options.arguments, results = command->options.results;
    EACH (i, results) protect_source(&command->cx, &command->options, results.items[i]);
    EACH (i, words) PUSH(&command->cx.arena, command->arguments, load_argument(command, words.items[i]));
}

uint64_t *pack_arguments(Command *command, const Executable *executable) {
    enum { MOST_WORDS_OF_AN_ARRAY = 2 + 2 * AKC_MAX_RANK };
    int arrays = command->arrays.count + executable->result_count;
    uint64_t *words = NEW_ARRAY(&command->cx.arena, uint64_t, 1 + arrays * MOST_WORDS_OF_AN_ARRAY), *next = words;
    EACH (i, command->arrays) {
        const AkcArray *array = &command->arrays.items[i];
        *next++ = (uintptr_t)array->buffer;
        for (int axis = 0; axis < array->rank; axis++) *next++ = (uint64_t)array->shape[axis];
    }
    return words;
}

static AkcArray unpack_result(EntryResult type, const uint64_t **words) {
    const uint64_t *next = *words;
    AkcArray array = {.dtype = type.dtype, .rank = type.rank};
    array.buffer = (AkcObject *)(uintptr_t)*next++;
    array.offset = (int64_t)*next++;
    for (int axis = 0; axis < type.rank; axis++) array.shape[axis] = (int64_t)*next++;
    for (int axis = 0; axis < type.rank; axis++) array.strides[axis] = (int64_t)*next++;
    *words = next;
    return array;
}

void save_results(Command *command, const Executable *executable, const uint64_t *words) {
    Context *cx = &command->cx;
    int first = command->arrays.count;
    for (int i = 0; i < executable->result_count; i++)
        PUSH(&cx->arena, command->arrays, unpack_result(executable->results[i], &words));
    AkcReason why;
    if (command->status == STATUS_OK && executable->result_count &&
        !akc_npy_save_all(command->options.results.items, command->arrays.items + first, executable->result_count,
                          &why))
        refuse(cx, STATUS_ERROR, NULL, "%s", why.text);
}
