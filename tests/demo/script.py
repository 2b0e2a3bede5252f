"""What the scripted model says for each agent. Only its words are fixed: every tool call is really run."""

import threading
import time

import project
from scripted_model import ScriptedModel, say, told, use

TYPED = [("muster> ", "Write a C program that draws the Mandelbrot set in the terminal."),
         ("draws the set.\r\n", "/tasks"), ("[x] #4", "q")]
CHECK = "for file in *.c; do [ ! -e $file ] || cc -Wall -fsyntax-only $file || exit; done"

lead_sleeps, bob_claimed, alice_wrote = (threading.Event() for _ in range(3))


def lead(turn):
    yield [say("I will fix the interface first, so that the parts can be written side by side."),
           use("write_file", path="fractal.h", content=project.HEADER)]
    yield [use("create_team_task", subject="Compute escape times in escape.c", role="maths"),
           use("create_team_task", subject="Map steps to characters in shade.c", role="graphics"),
           use("create_team_task", subject="Write the README", role="builder"),
           use("create_team_task", subject="Draw the picture: main.c and a Makefile", role="builder",
               blocked_by=[1, 2], check="make -s && ./fractal | grep -q @")]
    yield [use("spawn_teammate", name="alice", role="maths"),
           use("spawn_teammate", name="bob", role="graphics"),
           use("spawn_teammate", name="carol", role="builder")]
    lead_sleeps.set()
    turn = yield say("Four tasks are on the board. The team claims them, and I sleep until I am needed.")
    turn = yield from told(turn, "plan_approval_request")
    yield use("plan_review", request_id=turn.request_id, approve=True, feedback="Go ahead.")
    yield say("Carol's plan is approved.")
    yield use("bash", command="make -s && ./fractal | wc -l")
    yield say("Done: all four tasks have landed, and `make && ./fractal` draws the set.")


def alice(turn):
    yield use("read_file", path="fractal.h")
    yield use("write_file", path="escape.c", content=project.ESCAPE)
    bob_claimed.wait()  # mail would wake him before the board does
    yield use("send_message", to="bob", content="Points inside the set come back as exactly `limit`.")
    alice_wrote.set()
    yield use("complete_task", task_id=1, result="escape_time() iterates z = z*z + c.")


def bob(turn):
    bob_claimed.set()
    alice_wrote.wait()
    yield use("read_file", path="fractal.h")
    yield use("write_file", path="shade.c", content=project.SHADE)
    turn = yield use("complete_task", task_id=2, result="shade() maps steps to a ramp.")
    assert turn.failed, "the check let a syntax error through"
    yield [say("The check found a missing semicolon."),
           use("edit_file", path="shade.c", old_text='**#"', new_text='**#";')]
    yield use("complete_task", task_id=2, result="shade() maps steps to a ramp, and the inside to @.")


def carol(turn):
    yield use("write_file", path="README.md", content=project.README)
    turn = yield use("complete_task", task_id=3, result="README.md says how to build and run it.")
    yield from told(turn, "Task #4")
    lead_sleeps.wait()
    turn = yield use("plan_approval", plan="Shade a 72 by 19 grid in main.c.")
    yield from told(turn, "plan_approval_response")
    yield [use("write_file", path="main.c", content=project.MAIN),
           use("write_file", path="Makefile", content=project.MAKEFILE)]
    yield use("bash", command="make -s && ./fractal | head -3")
    yield use("complete_task", task_id=4, result="./fractal draws the set.")


class DemoModel(ScriptedModel):
    """Pauses before each reply, so that a person can follow."""

    def __init__(self, pause):
        super().__init__()
        self.pause = pause
        self.scripts = {"lead": lead, "alice": alice, "bob": bob, "carol": carol}

    def play(self, turn):
        time.sleep(self.pause)
        return super().play(turn)
