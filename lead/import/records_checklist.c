#include "lead/import/records.h"

#include "base/text.h"

enum { TAB_STOP = 4 };

typedef struct {
    json_t *record; // borrowed
    int indent;
    int text_indent; // of the first line of its description, or 0
    GString *description;
} Item;

typedef struct {
    GRegex *box, *blockers, *board_line;
    json_t *records;
    GArray *open; // the Items around the current line, outermost first
    bool fenced;
} Checklist;

static int indent_of(const char *line) {
    int indent = 0;
    for (; *line == ' ' || *line == '\t'; line++)
        indent += *line == ' ' ? 1 : TAB_STOP - indent % TAB_STOP;
    return indent;
}

static Item *innermost(Checklist *list) {
    return list->open->len ? &g_array_index(list->open, Item, list->open->len - 1) : NULL;
}

static void close_items(Checklist *list, int indent) {
    for (Item *item; (item = innermost(list)) && item->indent >= indent;) {
        g_autofree char *description = g_string_free(item->description, FALSE);
        value_set_text(value_get(item->record, "cells"), "description", g_strstrip(description));
        g_array_set_size(list->open, list->open->len - 1);
    }
}

// Copies each named group that matched into cells. False if the text does not match.
static bool capture(GRegex *regex, const char *text, json_t *cells) {
    static const char *const groups[] = {"id", "subject", "status", "owner", "blocked_by"};
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *copy = g_strdup(text); // text may be one of the cells
    if (!g_regex_match(regex, copy, 0, &match))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        g_autofree char *found = g_match_info_fetch_named(match, groups[i]);
        if (found && *found)
            value_set_text(cells, groups[i], found);
    }
    return true;
}

static const char *status_of_mark(const char *mark) {
    if (*mark == 'x' || *mark == 'X')
        return "completed";
    return *mark == '!' ? "failed" : *mark == '-' ? "cancelled" : "pending";
}

static bool read_item(Checklist *list, const char *line, int number) {
    g_autoptr(json_t) cells = json_object();
    if (!capture(list->box, line, cells))
        return false;
    value_set_text(cells, "status", status_of_mark(value_text_or(cells, "status", " ")));
    capture(list->blockers, value_text_or(cells, "subject", ""), cells);
    if (value_get(cells, "id") && !strstr(line, "[ ]"))
        capture(list->board_line, value_text_or(cells, "subject", ""), cells);

    Item *parent = innermost(list);
    if (parent)
        json_array_append_new(value_get(parent->record, "parts"),
                              json_integer((json_int_t)json_array_size(list->records)));
    Item item = {
        json_pack("{so sO s[]}", "place", json_sprintf("line %d", number), "cells", cells, "parts"),
        indent_of(line), .description = g_string_new(NULL)};
    json_array_append_new(list->records, item.record);
    g_array_append_val(list->open, item);
    return true;
}

static void read_line(Checklist *list, const char *line, int number) {
    const char *text = line + strspn(line, " \t");
    int indent = indent_of(line);
    if (!text_is_blank(line))
        close_items(list, indent);
    list->fenced ^= g_str_has_prefix(text, "```") || g_str_has_prefix(text, "~~~");
    if (!list->fenced && read_item(list, line, number))
        return;

    Item *item = innermost(list);
    if (!item)
        return;
    if (!item->text_indent && *text)
        item->text_indent = indent;
    int kept = *text ? MAX(indent - item->text_indent, 0) : 0;
    g_string_append_printf(item->description, "%*s%s\n", kept, "", text);
}

json_t *records_from_checklist(const char *text) {
    g_autoptr(GRegex) box = g_regex_new("^\\s*+(?:(?:[-*+•]|\\d++[.)])\\s*+)?"
                                        "\\[\\s*+(?<status>[xX>!-]?)\\s*+\\](?![(:\\[])\\s*+"
                                        "(?:#(?<id>[\\w.-]++):\\s++)?(?<subject>.*)",
                                        0, 0, NULL);
    g_autoptr(GRegex) blockers =
        g_regex_new("^(?<subject>.*)\\((?:blocked by|depends on):?(?<blocked_by>[^()]*+)\\)\\s*+$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) board_line =
        g_regex_new("^(?<subject>.*) @(?<owner>\\S++)\\s*+$", 0, 0, NULL);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Item));
    Checklist list = {box, blockers, board_line, json_array(), open};

    int number = 1;
    for (const char *at = text; *at; number++) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        at += strlen(line);
        at += *at == '\n';
        read_line(&list, g_strchomp(line), number);
    }
    close_items(&list, 0);
    return list.records;
}
