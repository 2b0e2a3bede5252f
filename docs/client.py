"""Joins the team of MUSTER_INVITE, completes one task, and prints events until its own comes by."""

import base64
import itertools
import os
import secrets
from typing import Any

import msgpack
import zmq
from zmq.utils import z85

invite = base64.urlsafe_b64decode(os.environ["MUSTER_INVITE"].strip().removeprefix("muster1.") + "===")
host, port = invite[64:-4].decode().rsplit(":", 1)
token, counter, session = secrets.token_hex(16), itertools.count(1), None


def connect(kind: int, port: int) -> zmq.Socket:
    socket = zmq.Context.instance().socket(kind)
    socket.curve_serverkey, socket.curve_secretkey = z85.encode(invite[:32]), z85.encode(invite[32:64])
    socket.curve_publickey, socket.ipv6, socket.linger = zmq.curve_public(z85.encode(invite[32:64])), "[" in host, 0
    socket.connect(f"{host}:{port}")
    return socket


def send(op: str, **args: Any) -> str:
    request_id = f"{token}:{next(counter)}"
    requests.send(msgpack.packb({"v": 1, "id": request_id, "op": op, "args": args, "session": session}))
    return request_id


def call(op: str, **args: Any) -> Any:
    request_id, reply = send(op, **args), {}
    while reply.get("id") != request_id:
        reply = msgpack.unpackb(requests.recv()) if requests.poll(1000) else {"pinged": send("ping")}
    if "error" in reply:
        raise SystemExit(reply["error"]["message"])
    return reply["result"]


requests, events = connect(zmq.DEALER, int(port)), connect(zmq.SUB, int(port) + 1)
events.subscribe(b"")
events.recv_multipart()  # a hint comes every second: now nothing later can be missed
session = call("member.join", name="python")["session"]
while (work := call("work.wait"))["reason"] == "mail":
    call("mail.ack", through=call("mail.read")["mail"][-1]["id"])
if claim := work["claim"]:
    call("task.complete", task_id=claim["id"], attempt=claim["attempt"], result=claim["subject"].upper())
call("member.leave")
for event in iter(lambda: msgpack.unpackb(events.recv_multipart()[1]), None):
    print(event)
    if (event["type"], event.get("member")) == ("member.left", "python"):
        break
