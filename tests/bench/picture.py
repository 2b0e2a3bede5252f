"""make picture: twelve scripted teammates work on a project, and a screen of top becomes docs/top.svg."""

import html
import re
import sys
import time
from pathlib import Path

from measure import scratch_team
from scripted_model import use

COLUMNS, ROWS, CELL, LINE, MARGIN = 132, 37, 7.8, 17, 12
PAPER, INK = "#14181f", "#d5dae2"
COLOURS = {31: "#f47067", 32: "#57c785", 33: "#e3b341", 34: "#6cb6ff", 36: "#56d4dd", 245: "#8590a0"}

NAMES = "ada ben cleo dev eli fay gus hana ivo june kai lena".split()
BACKLOG = """id,subject,blocked by,slow step
1,Add the orders table and its migration,,
2,Define the OpenAPI schema for orders,,
3,Add a money type with currencies,,
4,Set up the browser tests,,
5,Call the tax service's sandbox,,
6,Write POST /orders,1 2,make test-api
7,Write GET /orders with paging,1 2,make test-api
8,Round line totals per currency,3,make test-unit
9,Build the cart page,2 4,make build
10,Build the checkout form,2 4,make test-browser
11,Send the receipt by mail,1 3,make test-unit
12,Expire abandoned carts,1,make lint
13,Translate the checkout,,make catalogs
14,Retry failed webhooks,,make test-api
15,Rate-limit the login,,make test-load
16,Move sessions to Redis,,
17,Show tax in the cart,5 9,
18,Test a purchase from end to end,6 9 10,
19,Document the orders API,6 7,
"""
TASKS = {int(row.split(",")[0]): row.split(",")[1:] for row in BACKLOG.splitlines()[1:]}


def teammate(turn):
    while True:
        task = turn.claimed
        if not task:
            turn = yield use("idle")
            continue
        subject, _, slow_step = TASKS[task]
        time.sleep(1 + task * 7 % 5)
        if task == 5:
            turn = yield use("fail_task", task_id=task, reason="TAX_API_URL is not set.")
        elif task == 16:
            yield use("plan_approval", plan="Write to both stores for a week, then drop the sessions table.")
            turn = yield use("idle")
        else:
            yield use("write_file", path=f"src/part{task}.py", content=f"# {subject}\n" * 40 * (1 + task % 4))
            if slow_step:
                yield use("report_progress", progress=10 + task * 35 % 85)
                yield use("bash", command=slow_step)
            turn = yield use("complete_task", task_id=task, result="Done, with tests.")


def runs(line, style):
    """The pieces of a line from tmux, as (column, text). style, which lasts from line to line, is theirs."""
    column = 0
    for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line):
        for code in map(int, filter(None, codes.replace("38;5;", "").split(";"))):
            if code == 0:
                style.clear()
            style.update({1: {"bold": True}, 7: {"reverse": True}, 39: {"colour": INK}}.get(code, {}))
            if code in COLOURS:
                style["colour"] = COLOURS[code]
        if text:
            yield column, text
        column += len(text)


def shapes(screen):
    style = {}
    for row, line in enumerate(screen.splitlines()):
        for column, text in runs(line, style):
            x, y, colour = MARGIN + column * CELL, MARGIN + row * LINE, style.get("colour", INK)
            if style.get("reverse"):
                yield f'<rect x="{x:.0f}" y="{y}" width="{len(text) * CELL:.0f}" height="{LINE}" fill="{colour}"/>'
            for word in re.finditer(r"\S+( \S+)*", text):
                yield (f'<text x="{x + word.start() * CELL:.1f}" y="{y + 13}" textLength="{len(word[0]) * CELL:.1f}" '
                       f'fill="{PAPER if style.get("reverse") else colour}"'
                       f'{" font-weight=%r" % "bold" if style.get("bold") else ""}>{html.escape(word[0])}</text>')


def svg(screen):
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {COLUMNS * CELL + 2 * MARGIN:.0f} '
                      f'{ROWS * LINE + 2 * MARGIN}" font-size="13" '
                      'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace">',
                      f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>', *shapes(screen), "</svg>\n"])


def main(picture, report):
    with scratch_team() as team:
        team.model.scripts = {"*": teammate}
        team.project = team.project.rename(team.root / "shop")
        team.commit({"Makefile": "%:\n\t@sleep 100\nMakefile: ;\n", "backlog.csv": BACKLOG})
        team.muster("task", "import", "backlog.csv")
        team.muster("push")
        team.client().call("team.configure", name="shop", plan_approver="human")
        team.muster("budget", "--max-budget-usd", 2)
        for name in NAMES:
            team.muster("spawn", name)
        terminal = team.terminal("env", "TERM=xterm-256color", "muster", "top", columns=COLUMNS, rows=ROWS)
        time.sleep(18)
        Path(picture).write_text(svg(terminal.tmux("capture-pane", "-p", "-e", "-N")))
        Path(report).write_text(team.muster("report", "--html"))


if __name__ == "__main__":
    main(*sys.argv[1:])
