#include "lead/launch/crew.h"

#include "base/log.h"
#include "base/settings.h"
#include "lead/launch/launch.h"
#include "lead/show/lists.h"
#include "lead/team.h"

enum { MOST_REPLACEMENTS = 3 }; // in one place, while no task ends

typedef struct {
    char *name; // NULL once the place is given up
    const char *host;
    int replacements;
} Place;

struct Crew {
    Link *link;
    const char *role;
    Place *places;
    size_t size;
    char *failure;
};

Crew *crew_new(Link *link, size_t size, const char *role) {
    Crew *crew = g_new(Crew, 1);
    *crew = (Crew){link, role, g_new0(Place, size), size};
    guint hosts = g_strv_length(settings()->hosts);
    for (size_t i = 0; hosts && i < size; i++)
        crew->places[i].host = settings()->hosts[i % hosts];
    return crew;
}

void crew_free(Crew *crew) {
    for (size_t i = 0; i < crew->size; i++)
        g_free(crew->places[i].name);
    g_free(crew->places);
    g_free(crew->failure);
    g_free(crew);
}

const char *crew_failure(const Crew *crew) { return crew->failure; }

void crew_note_progress(Crew *crew) {
    for (size_t i = 0; i < crew->size; i++)
        crew->places[i].replacements = 0;
}

static void note_failure(Crew *crew, const char *reason) {
    g_free(crew->failure);
    crew->failure = g_strdup(reason);
}

static bool fill(Crew *crew, Place *place, GCancellable *cancel) {
    g_autoptr(GError) error = NULL;
    // The idle clock runs only when nobody works, and then the run ends, unless it waits for a
    // person.
    bool stay = g_str_equal(settings()->plan_approver, "human");
    const Launch launch = {
        .role = crew->role, .host = place->host, .unattended = true, .stay = stay};
    g_autoptr(json_t) member = launch_teammate(crew->link, &launch, cancel, &error);
    place->name = g_strdup(value_text(member, "name"));
    if (error && !error_is_cancelled(error)) {
        log_say("%s", error->message);
        note_failure(crew, error->message);
    }
    return member != NULL;
}

// A host that has refused one teammate would refuse the next.
static bool host_has_refused(const Crew *crew, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (!crew->places[i].name && crew->places[i].host == crew->places[index].host)
            return true;
    return false;
}

bool crew_launch(Crew *crew, GCancellable *cancel, GError **error) {
    bool any = false;
    for (size_t i = 0; i < crew->size; i++)
        any |= !host_has_refused(crew, i) && fill(crew, &crew->places[i], cancel);
    if (g_cancellable_set_error_if_cancelled(cancel, error))
        return false;
    return any || error_set(error, ERR_FAILED, "No teammate has started.");
}

static bool is_worth_replacing(const json_t *member) {
    return value_is(member, "status", "lost") || value_is(member, "cause", error_name(ERR_MODEL));
}

// The host itself may be what has died, so the others are tried after it.
static bool replace(Crew *crew, Place *place, GCancellable *cancel) {
    char **hosts = settings()->hosts;
    const char *first = place->host;
    if (fill(crew, place, cancel))
        return true;
    for (; *hosts && !place->name; hosts++) {
        place->host = *hosts;
        if (*hosts != first)
            fill(crew, place, cancel);
    }
    return place->name != NULL;
}

bool crew_mend(Crew *crew, bool *replaced, GCancellable *cancel, GError **error) {
    g_autoptr(json_t) roster = link_call(crew->link, OP_MEMBER_LIST, NULL, cancel, error);
    if (!roster)
        return false;
    g_autoptr(json_t) by_name = index_by(value_get(roster, "members"), "name");
    for (Place *place = crew->places; place < crew->places + crew->size; place++) {
        const json_t *member = place->name ? value_get(by_name, place->name) : NULL;
        if (!member || member_row_is_live(member))
            continue;
        g_clear_pointer(&place->name, g_free);
        if (is_worth_replacing(member) && place->replacements++ < MOST_REPLACEMENTS)
            *replaced |= replace(crew, place, cancel);
        else if (is_worth_replacing(member) || value_get(member, "cause"))
            note_failure(crew, value_text(member, "reason"));
    }
    return !g_cancellable_set_error_if_cancelled(cancel, error);
}
