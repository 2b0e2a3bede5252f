#include "lead/code/branch.h"

#include "base/log.h"

// A commit of the team's.
typedef struct {
    Oid commit, base;
    bool is_push;
    char message[];
} Step;

typedef struct {
    const Project *project;
    Git git;
    GPtrArray *steps;
    Oid tip, files; // the branch so far; tip is none before the user's first commit
    json_t *made;
} Replay;

static bool check_name(const Project *project, const char *name, const char *ref,
                       GCancellable *cancel, GError **error) {
    if (*name == '-' || g_str_equal(name, "HEAD") ||
        !git_do(&project->users, ARGV("check-ref-format", ref), cancel, NULL))
        return error_set(error, ERR_USAGE,
                         "git allows no branch named '%s'. Try one like team/auth.", name);
    return !git_do(&project->users, ARGV("show-ref", "--verify", ref), cancel, NULL) ||
           error_set(error, ERR_TAKEN, "The branch %s exists. Choose another name, or delete it.",
                     name);
}

// entry is "COMMIT PARENT\nMESSAGE".
static Step *step_new(const char *entry) {
    const char *message = strchr(entry, '\n') + 1;
    Step *step = g_malloc(sizeof *step + strlen(message) + 1);
    step->commit = oid_from(entry);
    step->base = oid_from(strchr(entry, ' ') + 1);
    step->is_push = !trailer_in(message, TASK_TRAILER) && !trailer_in(message, REVERT_TRAILER);
    memcpy(step->message, message, strlen(message) + 1);
    return step;
}

// Lists, oldest first, head's history and the earlier ones whose work is not committed yet: those
// that began while the user was at the same commit.
static bool list_steps(Replay *replay, Oid head, const Oid *from, GCancellable *cancel,
                       GError **error) {
    g_autoptr(GPtrArray) entries =
        git_list(&replay->git, ARGV("log", "-z", "--reverse", "--format=%H %P%n%B", head.hex, "--"),
                 cancel, error);
    if (!entries)
        return false;
    Oid began_at = oid_from(trailer_in(entries->pdata[0], FROM_TRAILER));
    Oid earlier = oid_from(trailer_in(entries->pdata[0], AFTER_TRAILER));
    if (from && !oid_equal(*from, began_at))
        return true;
    if (commit_exists(&replay->git, earlier, cancel) &&
        !list_steps(replay, earlier, &began_at, cancel, error))
        return false;

    guint root = replay->steps->len;
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(replay->steps, step_new(entries->pdata[i]));
    ((Step *)replay->steps->pdata[root])->base = root ? earlier
                                                 : commit_exists(&replay->git, began_at, cancel)
                                                     ? began_at
                                                     : replay->files;
    return true;
}

// Whether the user has committed the step already, and with it later work on the same files.
static bool is_overtaken(const Replay *replay, guint index, const GPtrArray *paths,
                         GCancellable *cancel) {
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    for (const char *const *word =
             ARGV("diff-tree", "--quiet", "-r", "STEP", replay->files.hex, "--");
         *word; word++)
        g_ptr_array_add(args, (char *)*word);
    g_ptr_array_extend(args, (GPtrArray *)paths, NULL, NULL);
    g_ptr_array_add(args, NULL);
    for (guint i = index + 1; i < replay->steps->len; i++) {
        Step *later = replay->steps->pdata[i];
        args->pdata[3] = later->commit.hex;
        if (git_do(&replay->git, (const char *const *)args->pdata, cancel, NULL))
            return true;
    }
    return false;
}

// The commits are the user's, if git knows who that is.
static bool commit_step(Replay *replay, const Step *step, const char *subject, GCancellable *cancel,
                        GError **error) {
    Draft draft = {replay->files, replay->tip, NULL, step->is_push ? subject : step->message};
    if (!commit_make(&replay->project->users, &draft, &replay->tip, cancel, NULL)) {
        draft.author = "muster";
        if (!commit_make(&replay->git, &draft, &replay->tip, cancel, error))
            return false;
    }
    json_array_append_new(replay->made, json_pack("{ss so}", "commit", replay->tip.hex, "subject",
                                                  value_from_text(subject)));
    return true;
}

static bool replay_step(Replay *replay, guint index, GCancellable *cancel, GError **error) {
    const Step *step = replay->steps->pdata[index];
    g_autofree char *subject = g_strndup(step->message, strcspn(step->message, "\n"));
    g_autoptr(Merge) merge =
        merge_trees(&replay->git, step->base, replay->files, step->commit, cancel, error);
    if (!merge)
        return false;
    if (merge->conflicts->len) {
        g_autofree char *paths = paths_in_words(merge->conflicts);
        return is_overtaken(replay, index, merge->conflicts, cancel) ||
               error_set(
                   error, ERR_CONFLICT,
                   "No branch was made: \"%s\" conflicts with your HEAD in %s. If it builds on "
                   "edits that you have not committed, commit them or add --with-edits.",
                   subject, paths);
    }
    if (oid_equal(merge->tree, replay->files))
        return true;
    replay->files = merge->tree;
    return commit_step(replay, step, subject, cancel, error);
}

static bool replay_all(Replay *replay, Oid head, bool edits, GCancellable *cancel, GError **error) {
    if (!(oid_is_set(replay->tip)
              ? commit_tree(&replay->git, replay->tip, &replay->files, cancel, error)
              : git_oid(&replay->git, ARGV("mktree"), &replay->files, cancel, error)) ||
        !list_steps(replay, head, NULL, cancel, error))
        return false;
    for (guint i = 0; i < replay->steps->len; i++)
        if ((edits || !((Step *)replay->steps->pdata[i])->is_push) &&
            !replay_step(replay, i, cancel, error))
            return false;
    return json_array_size(replay->made) > 0 ||
           error_set(error, ERR_NOT_FOUND,
                     "No branch was made: no task has landed anything that your HEAD lacks.");
}

static void warn_of_filters(const Project *project, GCancellable *cancel) {
    const char *const *args =
        ARGV("config", "--local", "--name-only", "--get-regexp", "^filter\\..*\\.clean$");
    g_autofree char *filters = git_text(&project->users, args, cancel, NULL);
    if (filters)
        log_say("The branch has files as they are in a working tree: %s did not run. `git add "
                "--renormalize` on the branch would run it.",
                g_strdelimit(filters, "\n", ' '));
}

json_t *branch_make(Tree *tree, const char *name, bool edits, GCancellable *cancel,
                    GError **error) {
    const Project *project = tree->project;
    g_autofree char *ref = g_strconcat("refs/heads/", name, NULL);
    if (!check_name(project, name, ref, cancel, error) || !tree_fetch(tree, cancel, error))
        return NULL;
    g_autofree char *folder = project_normalising_folder(project, cancel, error);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) made = json_array();
    Replay replay = {project,
                     {folder, project->path, project->own.objects},
                     steps,
                     tree->position.commit,
                     .made = made};
    if (!folder || !replay_all(&replay, tree->head, edits, cancel, error))
        return NULL;

    // The empty last word has git refuse a branch that has appeared meanwhile.
    const GitCall create = {ARGV("update-ref", "-m", "muster branch", ref, replay.tip.hex, ""),
                            .author = "muster"};
    g_autoptr(Child) child = git_call(&project->users, &create, cancel, error);
    if (!child)
        return NULL;
    warn_of_filters(project, cancel);
    return json_pack("{so ss sO}", "branch", value_from_text(name), "head", replay.tip.hex,
                     "commits", made);
}
