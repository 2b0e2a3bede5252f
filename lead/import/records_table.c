#include "lead/import/records.h"

#include "base/text.h"
#include "lead/import/fields.h"

#include <csv.h>

enum { MAX_TITLE_ROWS = 20, MAX_COLUMNS = 1000 };

// The first stands for none: in a file of one column, a comma is part of the text.
static const char separators[] = "\x1f,;\t|";

typedef struct {
    json_t *rows;  // [{line, cells: [text]}], without the empty ones
    json_t *cells; // of the row being read
    bool filled;   // whether one of them holds more than a ruled line
    int line, row_line;
} Parse;

// A spreadsheet runs such a cell unless an apostrophe comes first. Apostrophes that the text has
// already count too, so that taking one off again is always right.
static bool looks_like_formula(const char *text) {
    char first = text[strspn(text, "' \t\r\n")];
    return first && strchr("=+-@", first);
}

static void on_cell(void *bytes, size_t size, void *data) {
    Parse *parse = data;
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    bool guarded = *text == '\'' && looks_like_formula(text);
    parse->filled |= text[strspn(text, " \t\n-=:")] != '\0';
    json_array_append_new(parse->cells, json_string_nocheck(text + guarded));
}

static void on_row_end(int terminator, void *data) {
    Parse *parse = data;
    if (parse->filled)
        json_array_append_new(parse->rows,
                              json_pack("{si sO}", "line", parse->row_line, "cells", parse->cells));
    json_decref(parse->cells);
    parse->cells = json_array();
    parse->filled = false;
    parse->row_line = parse->line + 1;
}

// Goes a byte at a time, to count lines, and to be strict only inside quotes: 5" is plain text,
// but a quoted cell that ends badly would swallow the rows below it.
static bool parse_rows(const char *text, char separator, size_t most, json_t *rows,
                       GError **error) {
    struct csv_parser csv;
    Parse parse = {rows, json_array(), .line = 1, .row_line = 1};
    csv_init(&csv, 0);
    csv_set_delim(&csv, separator);
    csv_set_blk_size(&csv, 1 << 16);
    bool sound = true;
    for (const char *at = text; sound && *at && json_array_size(rows) < most; at++) {
        csv_set_opts(&csv, CSV_REPALL_NL | (csv.quoted ? CSV_STRICT : 0));
        sound = csv_parse(&csv, at, 1, on_cell, on_row_end, &parse) == 1;
        parse.line += *at == '\n';
    }
    csv_set_opts(&csv, CSV_STRICT | CSV_STRICT_FINI);
    sound = sound && csv_fini(&csv, on_cell, on_row_end, &parse) == 0;
    csv_free(&csv);
    json_decref(parse.cells);
    return sound || error_set(error, ERR_INVALID,
                              "line %d: A cell opens with a quote and does not close with one. "
                              "Put quotes around the whole cell, and double those inside it.",
                              parse.row_line);
}

static char **column_keys(const json_t *row) {
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    VALUE_EACH (cell, value_get(row, "cells")) {
        g_autofree char *key = field_key(json_string_value(cell));
        g_strv_builder_add(keys, key);
    }
    return g_strv_builder_end(keys);
}

// How many of the row's cells name a column that we know, or 0 if it cannot be the header.
static int header_score(const json_t *row, char separator, char **wanted) {
    g_auto(GStrv) keys = column_keys(row);
    bool known[N_FIELDS + 1] = {0};
    int score = 0, rank = 0;
    for (char **key = keys; *key; key++)
        known[field_of_key(*key, &rank)] = true;
    for (Field field = 0; field < N_FIELDS; field++)
        score += known[field];
    for (char **key = wanted; key && *key; key++, score++)
        if (!g_strv_contains((const char **)keys, *key))
            return 0;
    if (!wanted && !known[FIELD_SUBJECT])
        return 0;
    // "Subject;;" also reads as one cell, but its separators are meant.
    return 2 * score + (separator != separators[0] && keys[1]);
}

static bool find_header(const char *text, char **wanted, char *separator, size_t *index,
                        GError **error) {
    int best = 0;
    for (const char *candidate = separators; *candidate; candidate++) {
        g_autoptr(json_t) rows = json_array();
        parse_rows(text, *candidate, MAX_TITLE_ROWS, rows, NULL);
        VALUE_EACH (row, rows) {
            int score = header_score(row, *candidate, wanted);
            // Lower down, only more known columns count: a task may well be called "Title, again".
            if (best > 0 && row_index > *index ? score / 2 <= best / 2 : score <= best)
                continue;
            best = score;
            *separator = *candidate;
            *index = row_index;
        }
    }
    if (best > 0)
        return true;
    if (wanted)
        return error_set(error, ERR_INVALID,
                         "line 1: No header row has every column that --template names. Check "
                         "their spelling, or add a first row that names the columns.");
    return error_set(error, ERR_INVALID,
                     "line 1: No header row has a 'subject' column. Add a first row that names "
                     "the columns, or build subjects from others: --template 'Fix {COLUMN}'.");
}

// The name of each column; one that has none is called by its number.
static json_t *column_names(const json_t *header, GError **error) {
    g_auto(GStrv) keys = column_keys(header);
    if (g_strv_length(keys) > MAX_COLUMNS) {
        error_set(error, ERR_INVALID, "line %lld: The limit is %d columns. Delete some.",
                  value_int(header, "line"), MAX_COLUMNS);
        return NULL;
    }
    json_t *names = json_array();
    VALUE_EACH (cell, value_get(header, "cells")) {
        bool named = *keys[cell_index];
        json_array_append_new(names, named ? json_incref(cell)
                                           : json_sprintf("column %zu", cell_index + 1));
    }
    return names;
}

// A comment, or the end of the code fence that the table was copied with.
static bool is_remark(const json_t *row, const json_t *names) {
    json_t *cells = value_get(row, "cells");
    const char *first = json_string_value(json_array_get(cells, 0));
    return (json_array_size(cells) == 1 && g_str_equal(first, "```")) ||
           (json_array_size(cells) < json_array_size(names) && g_str_has_prefix(first, "# "));
}

static bool check_for_totals(const json_t *last_row, GError **error) {
    g_auto(GStrv) keys = column_keys(last_row);
    g_autofree char *all = g_strjoinv("", keys);
    return !g_regex_match_simple("^((grand|sub)?totals?|sum)\\d+$", all, 0, 0) || !keys[1] ||
           error_set(error, ERR_INVALID,
                     "line %lld: This looks like a row of totals. Delete it or, if it is a task, "
                     "give it a longer subject.",
                     value_int(last_row, "line"));
}

static json_t *record_from_row(const json_t *row, const json_t *names, GError **error) {
    json_int_t line = value_int(row, "line");
    g_autoptr(json_t) cells = json_object();
    VALUE_EACH (cell, value_get(row, "cells")) {
        const char *name = json_string_value(json_array_get(names, cell_index));
        json_t *earlier = name ? json_object_get(cells, name) : NULL;
        int rank = 0;
        g_autofree char *repeated = earlier ? field_key(name) : NULL;
        if (repeated && field_of_key(repeated, &rank) != N_FIELDS && !json_equal(earlier, cell)) {
            error_set(error, ERR_INVALID, "line %lld: Two columns are called '%s'. Keep one.", line,
                      name);
            return NULL;
        }
        if (!name && !text_is_blank(json_string_value(cell))) {
            error_set(error, ERR_INVALID,
                      "line %lld: This row has more cells than the header's %zu. Put quotes "
                      "around a cell that holds the separator.",
                      line, json_array_size(names));
            return NULL;
        }
        if (name)
            json_object_set(cells, name, cell);
    }
    return json_pack("{so sO}", "place", json_sprintf("line %lld", line), "cells", cells);
}

json_t *records_from_table(const char *text, char **wanted, GError **error) {
    char separator = 0;
    size_t header_index = 0;
    g_autoptr(json_t) rows = json_array();
    if (!find_header(text, wanted, &separator, &header_index, error) ||
        !parse_rows(text, separator, SIZE_MAX, rows, error))
        return NULL;
    json_t *header = json_array_get(rows, header_index);
    g_autoptr(json_t) names = column_names(header, error);
    if (!names || !check_for_totals(json_array_get(rows, json_array_size(rows) - 1), error))
        return NULL;

    g_autoptr(json_t) records = json_array();
    VALUE_EACH (row, rows) {
        bool header_again = json_equal(value_get(row, "cells"), value_get(header, "cells"));
        if (row_index <= header_index || header_again || is_remark(row, names))
            continue;
        if (json_array_append_new(records, record_from_row(row, names, error)) != 0)
            return NULL;
    }
    return g_steal_pointer(&records);
}

static void append_quoted(GString *out, const char *text) {
    g_autofree char *safe = g_strconcat(looks_like_formula(text) ? "'" : "", text, NULL);
    size_t start = out->len, size = csv_write(NULL, 0, safe, strlen(safe));
    g_string_set_size(out, start + size);
    csv_write(out->str + start, size, safe, strlen(safe));
}

static void append_cell(GString *out, const json_t *value) {
    if (json_is_string(value))
        append_quoted(out, json_string_value(value));
    if (json_is_integer(value))
        g_string_append_printf(out, "%lld", json_integer_value(value));
    // With spaces, because a spreadsheet would read "1,200" as one number.
    VALUE_EACH (id, value)
        g_string_append_printf(out, "%s#%lld", id_index ? " " : "", json_integer_value(id));
}

char *records_to_table(const json_t *tasks) {
    GString *out = g_string_new(NULL);
    for (Field field = 0; field < N_FIELDS; field++)
        g_string_append_printf(out, "%s%c", field_name(field), field + 1 < N_FIELDS ? ',' : '\n');
    VALUE_EACH (task, tasks) {
        for (Field field = 0; field < N_FIELDS; field++) {
            append_cell(out, value_get(task, field_name(field)));
            g_string_append_c(out, field + 1 < N_FIELDS ? ',' : '\n');
        }
    }
    return g_string_free(out, FALSE);
}
