#include "base/log.h"

#include "base/text.h"

#include <stdio.h>

static LogSink log_sink;
static void *log_sink_data;

void log_say(const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *line = text_printable(text);
    if (log_sink)
        log_sink(line, log_sink_data);
    else
        fprintf(stderr, "%s: %s\n", g_get_prgname(), line);
}

ExitCode log_outcome(const GError *error) {
    if (error)
        log_say("%s", error_is_cancelled(error) ? "Interrupted." : error->message);
    return error_exit_code(error);
}

void log_redirect(LogSink sink, void *data) {
    log_sink = sink;
    log_sink_data = data;
}
