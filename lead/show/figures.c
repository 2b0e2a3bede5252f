#include "lead/show/figures.h"

#include "base/text.h"

char *figure_count(json_int_t count) {
    if (count < 1000)
        return g_strdup_printf("%lld", count);
    if (count < 999950)
        return g_strdup_printf("%.1fk", (double)count / 1e3);
    return g_strdup_printf("%.1fM", (double)count / 1e6);
}

char *figure_clock(Millis wall_time) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(wall_time / 1000);
    return time ? g_date_time_format(time, "%T") : g_strdup("--:--:--");
}

char *figure_cost(const json_t *usage) {
    double usd = value_number(usage, "usd");
    bool unpriced = value_int(usage, "unpriced") > 0 || value_bool(usage, "unpriced");
    if (unpriced && usd == 0)
        return g_strdup("unpriced");
    return g_strdup_printf("%s$%.2f%s", usd > 0 && usd < 0.005 ? "<" : "",
                           usd > 0 ? MAX(usd, 0.01) : 0, unpriced ? "+" : "");
}

bool member_is_unmetered(const json_t *member) { return value_is(member, "model", "exec"); }

const char *task_failure(const json_t *detail) {
    json_t *notes = value_get(detail, "notes");
    json_t *last = json_array_get(notes, json_array_size(notes) - 1);
    return value_text_or(last, "note", value_text_or(detail, "result", ""));
}

Tone event_tone(const json_t *event) {
    static const struct {
        const char *type;
        Tone tone;
    } tones[] = {{"task.completed", TONE_GOOD}, {"task.failed", TONE_BAD},
                 {"member.lost", TONE_BAD},     {"task.released", TONE_NOTICE},
                 {"team.paused", TONE_NOTICE},  {"request.created", TONE_NOTICE}};
    for (size_t i = 0; i < G_N_ELEMENTS(tones); i++)
        if (value_is(event, "type", tones[i].type))
            return tones[i].tone;
    return TONE_PLAIN;
}

char *figure_log_entry(const json_t *entry) {
    g_autofree char *clock = figure_clock(value_int(entry, "time"));
    g_autofree char *kind = text_line(value_text(entry, "kind"), 4);
    g_autofree char *text = g_strchomp(text_printable(value_text(entry, "text")));
    GString *out = g_string_new(text);
    g_autofree char *indent = g_strdup_printf("\n%*s", LOG_INDENT, "");
    g_string_replace(out, "\n", indent, 0);
    g_autofree char *head = g_strdup_printf("%s %-4s  ", clock, kind);
    return g_string_free(g_string_append_c(g_string_prepend(out, head), '\n'), FALSE);
}
