/* Reads a .npy header, such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/npy.h"

enum { LONGEST_WORD = 32 };

typedef struct {
    const char *at;
    NpyFile *npy;
} Parser;

static bool damaged(Parser *parser) {
    return akc_refuse(&parser->npy->why, "its header is damaged");
}

static void skip_spaces(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool accept(Parser *parser, const char *token) {
    skip_spaces(parser);
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    if (found) parser->at += strlen(token);
    return found;
}

static bool read_quoted(Parser *parser, char word[LONGEST_WORD]) {
    if (!accept(parser, "'") && !accept(parser, "\"")) return false;
    char quote = parser->at[-1];
    int length = 0;
    while (length < LONGEST_WORD - 1 && *parser->at > ' ' && *parser->at != quote) word[length++] = *parser->at++;
    word[length] = '\0';
    return accept(parser, (char[]){quote, '\0'});
}

static const char *name_of_unsupported(char kind) {
    switch (kind) {
    case 'O': return "object";
    case 'S': return "bytes";
    case 'U': return "str";
    case 'V': return "void";
    case 'M': return "datetime64";
    case 'm': return "timedelta64";
    case 'f': return "longdouble";
    case 'c': return "clongdouble";
    default: return "unknown";
    }
}

static bool read_dtype(Parser *parser, AkcArray *array) {
    NpyFile *npy = parser->npy;
    char word[LONGEST_WORD];
    npy->is_unsupported = accept(parser, "[") || accept(parser, "(");
    if (npy->is_unsupported) return akc_refuse(&npy->why, "it has a structured dtype, which is not supported");
    if (!read_quoted(parser, word)) return damaged(parser);
    npy->is_big_endian = word[0] == '>';
    const char *code = word + is_one_of(word[0], "<>|=");
    if (!*code) return damaged(parser);
    char *rest;
    long size = strtol(code + 1, &rest, 10);
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        array->dtype = dtype;
        if (!*rest && dtype_info(dtype)->kind == *code && dtype_info(dtype)->size == size) return true;
    }
    npy->is_unsupported = true;
    return akc_refuse(&npy->why, "its dtype, %s ('%s'), is not supported", name_of_unsupported(*code), word);
}

static bool read_order(Parser *parser) {
    parser->npy->is_fortran = accept(parser, "True");
    return parser->npy->is_fortran || accept(parser, "False") || damaged(parser);
}

static bool read_size(Parser *parser, int64_t *size) {
    if (!is_digit(*parser->at)) return false;
    char *rest;
    errno = 0;
    *size = strtoll(parser->at, &rest, 10);
    parser->at = rest + (*rest == 'L'); /* Python 2 wrote its long integers so */
    return errno == 0;
}

/* After an item comes a comma or the closing bracket, which is left to be read. */
static bool end_item(Parser *parser, char bracket) {
    return accept(parser, ",") || *parser->at == bracket;
}

static bool read_shape(Parser *parser, AkcArray *array) {
    if (!accept(parser, "(")) return damaged(parser);
    for (array->rank = 0; !accept(parser, ")"); array->rank++) {
        parser->npy->is_unsupported = array->rank == AKC_MAX_RANK;
        if (parser->npy->is_unsupported)
            return akc_refuse(&parser->npy->why, "it has more than %d dimensions", AKC_MAX_RANK);
        if (!read_size(parser, &array->shape[array->rank]) || !end_item(parser, ')')) return damaged(parser);
    }
    return true;
}

bool akc_npy_parse_header(const char *text, NpyFile *npy) {
    Parser parser = {text, npy};
    bool has_dtype = false, has_order = false, has_shape = false;
    if (!accept(&parser, "{")) return damaged(&parser);
    while (!accept(&parser, "}")) {
        char key[LONGEST_WORD];
        if (!read_quoted(&parser, key) || !accept(&parser, ":")) return damaged(&parser);
        bool is_read;
        if (strcmp(key, "descr") == 0)
            is_read = has_dtype = read_dtype(&parser, &npy->array);
        else if (strcmp(key, "fortran_order") == 0)
            is_read = has_order = read_order(&parser);
        else if (strcmp(key, "shape") == 0)
            is_read = has_shape = read_shape(&parser, &npy->array);
        else
            is_read = damaged(&parser);
        if (!is_read) return false;
        if (!end_item(&parser, '}')) return damaged(&parser);
    }
    return (has_dtype && has_order && has_shape) || damaged(&parser);
}
