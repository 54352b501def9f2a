/* np.loadtxt and np.savetxt: tables of numbers as text. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/dtype.h"
#include "runtime/file.h"
#include "runtime/os_error.h"
#include "runtime/stored.h"
#include "runtime/thread.h"

#define SPACES " \t\f\v"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    FILE *file;
    const AkcTableFormat *format;
    Writer line, fields; /* the fields are pointers into the line */
    int64_t line_number, row_count;
} Reader;

static void close_reader(Reader *reader) {
    fclose(reader->file);
    free(reader->line.data);
    free(reader->fields.data);
}

/* A line ends at LF, CRLF or CR. A NUL would hide the rest of it, so it becomes a character that no number has. */
static bool read_line(Reader *reader) {
    reader->line.length = 0;
    int c = getc_unlocked(reader->file);
    if (c == EOF) return false;
    for (; c != EOF && c != '\n' && c != '\r' && !reader->line.failed; c = getc_unlocked(reader->file))
        akc_write_char(&reader->line, c ? (char)c : '?');
    if (c == '\r' && (c = getc_unlocked(reader->file)) != '\n') ungetc(c, reader->file);
    akc_write_char(&reader->line, '\0');
    reader->line_number++;
    return !reader->line.failed;
}

static void cut_comment(char *line, const char *marks) {
    for (size_t length; *marks; marks += length + 1) {
        length = strcspn(marks, "\n");
        char *found = length ? memmem(line, strlen(line), marks, length) : NULL;
        if (found) *found = '\0';
    }
}

static void add_field(Reader *reader, char *field) {
    akc_write(&reader->fields, (const char *)&field, sizeof field);
}

static void split_line(Reader *reader, char *line) {
    const char *delimiter = reader->format->delimiter;
    reader->fields.length = 0;
    if (!*delimiter) {
        for (char *rest, *field = strtok_r(line, SPACES, &rest); field; field = strtok_r(NULL, SPACES, &rest))
            add_field(reader, field);
    } else if (line[strspn(line, SPACES)]) {
        for (char *end; (end = strstr(line, delimiter)); line = end + strlen(delimiter)) {
            add_field(reader, line);
            *end = '\0';
        }
        add_field(reader, line);
    }
}

/* Returns how many fields the next row has, or 0 at the end. */
static int64_t read_row(Reader *reader) {
    const AkcTableFormat *format = reader->format;
    while (reader->row_count != format->most_rows && read_line(reader)) {
        if (reader->line_number <= format->skipped_lines) continue;
        char *line = reader->line.data;
        size_t mark = strlen(BYTE_ORDER_MARK);
        if (reader->line_number == 1 && strncmp(line, BYTE_ORDER_MARK, mark) == 0) line += mark;
        cut_comment(line, format->comments);
        split_line(reader, line);
        if (reader->fields.failed) return 0;
        if (!reader->fields.length) continue;
        reader->row_count++;
        return (int64_t)(reader->fields.length / sizeof(char *));
    }
    return 0;
}

static int64_t width_of(const AkcTableFormat *format, int64_t field_count) {
    return format->column_count >= 0 ? format->column_count : max64(field_count, 1);
}

AkcStored akc_table_peek(const char *path, const AkcTableFormat *format) {
    Reader reader = {.file = akc_open_if_regular(path), .format = format};
    if (!reader.file) return (AkcStored){0};
    int64_t width = width_of(format, read_row(&reader));
    read_row(&reader);
    close_reader(&reader);
    return (AkcStored){.status = AKC_STORED_KNOWN, .rank = (reader.row_count != 1) + (width != 1)};
}

/* ---- Loading */

typedef struct {
    Reader reader;
    AkcThread *thread;
    int64_t site;
    const char *path;
    const DtypeInfo *dtype;
    int64_t width;
    Writer words; /* a float64, an int64 or a uint64 for each number */
} Load;

static bool parse_integer(const Load *load, const char *text, char **end, uint64_t *word) {
    int spare_bits = load->dtype->kind == 'b' ? 0 : 64 - 8 * load->dtype->size;
    errno = 0;
    if (load->dtype->kind == 'u') {
        *word = strtoull(text, end, 10);
        return !errno && !strchr(text, '-') && *word <= UINT64_MAX >> spare_bits;
    }
    int64_t value = strtoll(text, end, 10), most = INT64_MAX >> spare_bits;
    *word = (uint64_t)value;
    return !errno && value <= most && value >= -most - 1;
}

/* strtod would also take hexadecimal numbers and NaN payloads, which NumPy does not. */
static bool parse_number(const Load *load, const char *text, uint64_t *word) {
    char *end;
    if (load->dtype->kind == 'f') {
        double value = akc_read_real(text, &end);
        memcpy(word, &value, sizeof value);
    } else if (!parse_integer(load, text, &end, word)) {
        return false;
    }
    return end > text && !end[strspn(end, SPACES)] && !strpbrk(text, "xX(");
}

static const char *advice_for(const Load *load, const char *text) {
    if (!*load->reader.format->delimiter && strpbrk(text, ",;")) return "; name the separator with delimiter=";
    if (!text[strspn(text, SPACES)]) return "; the field is empty";
    bool is_word = !strpbrk(text, "0123456789");
    return is_word && load->reader.row_count == 1 ? "; pass over a heading with skiprows=" : "";
}

static int32_t refuse_field(const Load *load, const char *text, int64_t column) {
    char shown[41] = "";
    for (size_t i = 0; i + 1 < sizeof shown && text[i]; i++)
        shown[i] = text[i] >= ' ' && text[i] < 0x7f ? text[i] : '?';
    return akc_fail(load->thread, load->site, "ValueError",
                    "could not convert string '%s' to %s at line %lld, column %lld of '%s'%s", shown, load->dtype->name,
                    (long long)load->reader.line_number, (long long)column + 1, load->path, advice_for(load, text));
}

static int32_t add_row(Load *load, int64_t count) {
    const AkcTableFormat *format = load->reader.format;
    long long line = load->reader.line_number;
    if (load->reader.row_count == 1) load->width = width_of(format, count);
    if (width_of(format, count) != load->width)
        return akc_fail(load->thread, load->site, "ValueError",
                        "the number of columns changed from %lld to %lld at line %lld of '%s'; use `usecols` to "
                        "select a subset",
                        (long long)load->width, (long long)count, line, load->path);
    for (int64_t i = 0; i < load->width; i++) {
        int64_t asked = format->column_count < 0 ? i : format->columns[i], column = asked < 0 ? asked + count : asked;
        if (column < 0 || column >= count)
            return akc_fail(load->thread, load->site, "ValueError",
                            "invalid column index %lld at line %lld of '%s', which has %lld columns", (long long)asked,
                            line, load->path, (long long)count);
        const char *text = ((char **)load->reader.fields.data)[column];
        uint64_t word;
        if (!parse_number(load, text, &word)) return refuse_field(load, text, column);
        akc_write(&load->words, (const char *)&word, sizeof word);
    }
    return OK;
}

static int32_t read_table(Load *load, AkcObject **result) {
    Reader *reader = &load->reader;
    for (int64_t count; !load->words.failed && (count = read_row(reader));)
        if (add_row(load, count)) return FAILED;
    if (ferror(reader->file)) return akc_fail_on_file(load->thread, load->site, errno, load->path);
    bool has_memory = !reader->line.failed && !reader->fields.failed && !load->words.failed;
    *result = has_memory ? akc_buffer_create((int64_t)load->words.length) : NULL;
    if (!*result) return akc_fail_no_memory(load->thread, load->site);
    if (load->words.length) memcpy((*result)->data, load->words.data, load->words.length);
    return OK;
}

int32_t akc_rt_table_load(AkcThread *thread, int64_t site, AkcObject *path, AkcObject *shape, int64_t dtype,
                          AkcObject *delimiter, AkcObject *comments, const uint64_t *words, AkcObject **result) {
    const int64_t *numbers = (const int64_t *)words;
    AkcTableFormat format = {delimiter->data, comments->data, numbers[0], numbers[1], numbers[2], numbers + 3};
    if (akc_rt_buffer_to_host(thread, site, shape, AKC_ACCESS_READ | AKC_ACCESS_WRITE)) return FAILED;
    Load load = {.reader = {.file = akc_open_to_read(thread, site, path), .format = &format},
                 .thread = thread,
                 .site = site,
                 .path = path->data,
                 .dtype = dtype_info(dtype),
                 .width = width_of(&format, 0)};
    if (!load.reader.file) return FAILED;
    int32_t status = read_table(&load, result);
    memcpy(shape->data, (int64_t[]){load.reader.row_count, load.width}, 2 * sizeof(int64_t));
    close_reader(&load.reader);
    free(load.words.data);
    return status;
}

/* ---- Saving. The library has formatted the text, and the shape is there for the compiler to see. */

int32_t akc_rt_table_save(AkcThread *thread, int64_t site, AkcObject *path, AkcObject *text, int64_t rows,
                          int64_t columns) {
    (void)rows;
    (void)columns;
    if (akc_check_path(thread, site, path)) return FAILED;
    int failed, code = akc_write_files(&(FileContents){path->data, {{text->data, text->length}}}, 1, &failed);
    return code ? akc_fail_on_file(thread, site, code, path->data) : OK;
}
