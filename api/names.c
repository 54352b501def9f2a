/* Makes the names of exported functions and of their parameters fit for C and C++. */
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "api/compilation.h"
#include "api/header.h"

/* Keywords of either language, and the macros and types of the headers that most programs include. */
static const char reserved_words[] =
    " alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t char32_t co_await co_return"
    " co_yield compl concept const const_cast consteval constexpr constinit decltype default delete do double"
    " dynamic_cast enum explicit export extern false float friend goto inline int long mutable namespace new noexcept"
    " not_eq nullptr operator or_eq private protected public register reinterpret_cast requires restrict short signed"
    " sizeof static static_assert static_cast struct switch template this thread_local throw true typedef typeid"
    " typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t xor xor_eq"
    " EOF FILE I INFINITY NAN NULL complex errno imaginary linux size_t std stderr stdin stdout unix"
    " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";

static bool is_reserved(Arena *arena, const char *name) {
    return strstr(reserved_words, arena_printf(arena, " %s ", name)) != NULL;
}

/* The handle of libm reaches libc too, and nothing else that this process has loaded. */
static bool is_in_c_library(const char *name) {
    void *library = dlopen(LIBM_SO, RTLD_LAZY);
    bool is_found = library && dlsym(library, name);
    if (library) dlclose(library);
    return is_found;
}

/* A function of the C library's name would take its place in the whole program, the runtime included. */
static bool is_taken_by_c(Arena *arena, const char *name) {
    static const char macros_and_stubs[] = " main assert atexit offsetof isfinite isnormal signbit fpclassify ";
    return is_reserved(arena, name) || strstr(macros_and_stubs, arena_printf(arena, " %s ", name)) ||
           is_in_c_library(name);
}

static bool claim(Map *used, const char *name) {
    void **slot = map_slot(used, name, strlen(name));
    bool is_free = !*slot;
    *slot = used;
    return is_free;
}

static void name_slots(Arena *arena, Export *function) {
    Map used = {.arena = arena};
    claim(&used, "error");
    EACH (i, function->slots) {
        const char **name = &function->slots.items[i].name;
        while (is_reserved(arena, *name) || !claim(&used, *name)) *name = arena_printf(arena, "%s_", *name);
    }
}

/* The versions of one function are numbered, in the order of its signatures. */
static const char *plain_name(Arena *arena, const Exports *exports, int index, const char *prefix) {
    const char *name = exports->functions.items[index].name;
    int versions = 0, number = 0;
    EACH (i, exports->functions) {
        versions += streq(exports->functions.items[i].name, name);
        if (i == index) number = versions;
    }
    return versions > 1 ? arena_printf(arena, "%s%s_%d", prefix, name, number)
                        : arena_printf(arena, "%s%s", prefix, name);
}

void name_exports(Context *cx, Exports *exports, const char *prefix) {
    Arena *arena = &cx->arena;
    Map used = {.arena = arena};
    EACH (i, exports->functions) {
        Export *function = &exports->functions.items[i];
        const char *plain = plain_name(arena, exports, i, prefix), *symbol = plain;
        if (strncmp(symbol, "akc_", strlen("akc_")) == 0) symbol = arena_printf(arena, "%s_", symbol);
        while (is_taken_by_c(arena, symbol) || !claim(&used, symbol)) symbol = arena_printf(arena, "%s_", symbol);
        function->symbol = symbol;
        name_slots(arena, function);
        if (symbol == plain) continue;
        span_print_position(&cx->notes, function->span);
        text_printf(&cx->notes, ": note: exporting '%s' as %s, since C already has the name %s\n", function->name,
                    symbol, plain);
    }
}
