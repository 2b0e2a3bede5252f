#include "teammate/desk.h"

#include "base/log.h"
#include "base/settings.h"
#include "teammate/furnish.h"
#include "teammate/land.h"
#include "teammate/pool.h"
#include "teammate/unfinished.h"
#include "workspace/tree.h"

enum { STARTS_PER_GC = 200, TRIES = 3 };

struct Desk {
    Link *link;
    char *name;
    json_t *team;
    bool must_share;  // whatever code the team has
    Project *project; // the repository that we are in, until the team has code
    Clone *clone;     // NULL in a shared folder
    Workspace *workspace;
    char *setup; // that the workspace was furnished with
    Oid seen;    // the files, as of desk_has_changed
    int starts;
    bool head_fails;
    bool left_task; // until the next claim, changes may be more work on a task that is not ours
};

// The user's repository, if the team's code came from one that is ours to use. Otherwise NULL.
static const char *local_project(const Desk *desk, const json_t *code) {
    const json_t *origin = value_get(code, "origin");
    const char *here = settings()->project, *path = value_text(origin, "path");
    if (!link_invite(desk->link) && project_is_repository(here))
        return here;
    bool is_ours = value_is(origin, "host", g_get_host_name()) && path &&
                   (!link_invite(desk->link) || g_str_equal(path, here));
    return is_ours && project_is_repository(path) ? path : NULL;
}

// Makes the files those of head, with the changes in carried, and has the clone hold them.
static bool start_from(Desk *desk, Holding holding, Oid files, GCancellable *cancel,
                       GError **error) {
    Clone *clone = desk->clone;
    bool untouched = oid_equal(files, holding.base);
    Holding meanwhile = {untouched ? (Oid){} : holding.base, .parked = files};
    return clone_hold(clone, meanwhile, error) && clone_checkout(clone, files, cancel, error) &&
           clone_show_base(clone, holding.base, untouched, cancel, error) &&
           clone_hold(clone, holding, error);
}

static bool fill_clone(Desk *desk, const json_t *code, const Project *project, GCancellable *cancel,
                       GError **error) {
    Oid head = oid_from(value_text(code, "head"));
    if (project)
        clone_seed(desk->clone, project->own.objects, oid_from(value_text(code, "root")), cancel);
    return unfinished_save(desk->link, desk->clone, cancel, error) &&
           transport_fetch(desk->link, &desk->clone->git, head, cancel, error) &&
           start_from(desk, (Holding){head}, head, cancel, error) &&
           clone_hold(desk->clone, (Holding){}, error);
}

static bool refurnish(Desk *desk, const Checks *checks, GCancellable *cancel, GError **error) {
    g_autoptr(json_t) code = link_call(desk->link, OP_CODE_HEAD, NULL, cancel, error);
    const char *path = code ? local_project(desk, code) : NULL;
    g_autoptr(Project) project = path ? project_open(path, cancel, error) : NULL;
    if (!code || (path && !project) || !fill_clone(desk, code, project, cancel, error))
        return false;
    Workspace *workspace = furnish(desk->clone, project, checks, cancel, error);
    if (!workspace)
        return false;
    g_clear_pointer(&desk->workspace, workspace_free);
    desk->workspace = workspace;
    g_free(desk->setup);
    desk->setup = g_strdup(checks->setup);
    return true;
}

// Leaves the shared folder for a clone, once the team has code.
static bool move_in(Desk *desk, const Checks *checks, GCancellable *cancel, GError **error) {
    Oid head;
    if (!transport_ask_head(desk->link, OP_CODE_HEAD, &head, cancel, error))
        return false;
    if (!oid_is_set(head))
        return true;
    if (!git_check_version(cancel, error))
        return false;
    for (int try = 1;; try++) {
        g_autoptr(GError) cause = NULL;
        desk->clone = pool_take(desk->link, desk->team, oid_is_sha256(head), cancel, &cause);
        if (desk->clone && refurnish(desk, checks, cancel, &cause))
            return true;
        g_autoptr(Clone) clone = g_steal_pointer(&desk->clone);
        bool damaged = clone && error_is(cause, ERR_FAILED) && clone_is_damaged(clone, cancel);
        if (damaged && !pool_discard(desk->link, clone, error))
            return false;
        // A push that starts a new history takes away the packs that we were fetching.
        if (!(damaged || error_is(cause, ERR_NOT_FOUND)) || try == TRIES)
            return error_pass(error, &cause);
    }
}

// A teammate that was started by hand in a repository may have work before anyone has pushed.
static bool give_team_code(Desk *desk, GCancellable *cancel, GError **error) {
    g_autoptr(Link) as_user = link_open(cancel, error); // a teammate's session may not push
    g_autoptr(Tree) tree = as_user ? tree_open(as_user, desk->project, cancel, error) : NULL;
    if (!tree || oid_is_set(tree->head))
        return tree != NULL;
    if (!tree_push(tree, PUSH_ONTO_HEAD, false, cancel, error))
        return false;
    g_autofree char *report = tree_report(tree);
    log_say("%s `muster pull` brings the team's work into it.", report);
    return true;
}

static bool choose_kind(Desk *desk, GCancellable *cancel, GError **error) {
    const char *here = settings()->project;
    desk->must_share = g_strcmp0(settings()->workspace, "shared") == 0;
    if (desk->must_share || link_invite(desk->link))
        return true;
    if (!project_is_repository(here)) { // it may have been one, and have left its code behind
        g_autoptr(json_t) code = link_call(desk->link, OP_CODE_HEAD, NULL, cancel, error);
        desk->must_share = value_is(value_get(code, "origin"), "path", here);
        return code != NULL;
    }
    g_autofree char *notice = NULL;
    if (!project_open_for_team(here, &desk->project, &notice, cancel, error))
        return false;
    if (notice)
        log_say("%s", notice);
    desk->must_share = !desk->project;
    return true;
}

Desk *desk_open(Link *link, const char *name, const json_t *team, GCancellable *cancel,
                GError **error) {
    g_autoptr(Desk) desk = g_new(Desk, 1);
    *desk = (Desk){link, g_strdup(name), json_deep_copy(team)};
    Checks checks = checks_of(team);
    checks_mention_overruled(&checks);
    if (!choose_kind(desk, cancel, error) ||
        (!desk->must_share && !move_in(desk, &checks, cancel, error)))
        return NULL;
    if (!desk->workspace)
        desk->workspace = workspace_new(&(WorkspaceSpec){settings()->project}, cancel, error);
    return desk->workspace ? g_steal_pointer(&desk) : NULL;
}

void desk_free(Desk *desk) {
    g_clear_pointer(&desk->workspace, workspace_free);
    if (desk->clone &&
        !desk->clone->holding.task) // changes made with no task have no other way out
        unfinished_save(desk->link, desk->clone, NULL, NULL);
    g_clear_pointer(&desk->clone, clone_free);
    g_clear_pointer(&desk->project, project_free);
    json_decref(desk->team);
    g_free(desk->setup);
    g_free(desk->name);
    g_free(desk);
}

Workspace *desk_workspace(Desk *desk) { return desk->workspace; }

bool desk_is_shared(const Desk *desk) { return !desk->clone; }

// Sets *files to head, with any changes that were made while no task was held.
static bool carry_over(Desk *desk, Oid head, Oid *files, GCancellable *cancel, GError **error) {
    Clone *clone = desk->clone;
    Oid base = clone->holding.base, tree, untouched;
    *files = head;
    if (!oid_is_set(base))
        return true;
    if (!clone_work(clone, &tree, cancel, error) ||
        !commit_tree(&clone->git, base, &untouched, cancel, error))
        return false;
    if (oid_equal(tree, untouched))
        return true;
    g_autoptr(Merge) merge = merge_trees(&clone->git, base, tree, head, cancel, error);
    if (merge)
        *files = merge->tree;
    return merge != NULL;
}

static char *offer_saved_work(Desk *desk, const Holding *claim, GCancellable *cancel,
                              GError **error) {
    if (!unfinished_withdraw(desk->clone, error))
        return NULL;
    if (claim->attempt == 1)
        return g_strdup("");
    pool_rescue(desk->link, desk->clone, claim->task, cancel);
    return unfinished_offer(desk->link, desk->clone, claim->task, cancel, error);
}

// While we hold no task, a push may start a new history and take away the packs that we fetch.
static bool fetch_head(Desk *desk, Oid *head, GCancellable *cancel, GError **error) {
    for (int try = 1;; try++) {
        g_autoptr(GError) cause = NULL;
        if (transport_ask_head(desk->link, OP_CODE_HEAD, head, cancel, &cause) &&
            transport_fetch(desk->link, &desk->clone->git, *head, cancel, &cause))
            return true;
        if (!error_is(cause, ERR_NOT_FOUND) || try == TRIES)
            return error_pass(error, &cause);
    }
}

static char *begin_in_clone(Desk *desk, const json_t *claim, GCancellable *cancel, GError **error) {
    Clone *clone = desk->clone;
    Holding next = {.task = value_int(claim, "id"), .attempt = value_int(claim, "attempt")};
    Oid files;
    bool set_aside = clone->holding.task || (claim && desk->left_task);
    if ((set_aside && !unfinished_save(desk->link, clone, cancel, error)) ||
        !fetch_head(desk, &next.base, cancel, error) ||
        !carry_over(desk, next.base, &files, cancel, error) ||
        !start_from(desk, next, files, cancel, error))
        return NULL;
    if (!claim)
        return g_strdup(desk->left_task ? "You hold no task. What you change now will not land."
                                        : "");
    desk->left_task = false;
    if (desk->starts++ % STARTS_PER_GC == 0)
        git_do(&clone->git, ARGV("gc", "--auto", "--quiet"), cancel, NULL);

    g_autofree char *offer = offer_saved_work(desk, &next, cancel, error);
    if (!offer || oid_equal(files, next.base))
        return g_steal_pointer(&offer);
    return g_strconcat("The changes that you made with no task are still in your files, and will "
                       "land with this one: see `git status`. ",
                       offer, NULL);
}

char *desk_begin(Desk *desk, const json_t *claim, GCancellable *cancel, GError **error) {
    Checks checks = checks_of(claim ? claim : desk->team);
    checks_mention_overruled(&checks);
    desk->head_fails = false;
    if (!desk->clone && !desk->must_share &&
        ((desk->project && !give_team_code(desk, cancel, error)) ||
         !move_in(desk, &checks, cancel, error)))
        return NULL;
    if (!desk->clone)
        return g_strdup("");
    if (claim && g_strcmp0(checks.setup, desk->setup) != 0 &&
        !refurnish(desk, &checks, cancel, error))
        return NULL;
    return begin_in_clone(desk, claim, cancel, error);
}

bool desk_has_changed(Desk *desk, GCancellable *cancel) {
    Oid files;
    if (!desk->clone || !clone_peek(desk->clone, &files, cancel, NULL) ||
        oid_equal(files, desk->seen))
        return false;
    desk->seen = files;
    return true;
}

json_t *desk_land(Desk *desk, const json_t *claim, const char *result, bool claim_next,
                  GCancellable *cancel, GError **error) {
    const Delivery delivery = {desk->link, desk->clone, desk->workspace, desk->name,
                               claim,      result,      claim_next,      &desk->head_fails};
    desk->head_fails = false;
    return land(&delivery, cancel, error);
}

bool desk_head_fails(const Desk *desk) { return desk->head_fails; }

bool desk_save(Desk *desk, const json_t *claim, GCancellable *cancel, GError **error) {
    desk->left_task = true;
    return !desk->clone || !desk->clone->holding.task ||
           unfinished_save(desk->link, desk->clone, cancel, error);
}
