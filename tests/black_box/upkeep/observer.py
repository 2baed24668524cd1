"""Prints each event's summary, and each answer to a ping, until it is ended."""

import asyncio
import sys

import nats
from nats.aio.msg import Msg


async def show(message: Msg) -> None:
    summary = (message.headers or {}).get("Summary")
    print(message.subject, summary or message.data.decode())


async def observe(url: str) -> None:
    bus = await nats.connect(url)
    inbox = bus.new_inbox()
    await bus.subscribe("pushloop.event.>", cb=show)
    await bus.subscribe(inbox, cb=show)
    while True:
        await bus.publish("$SRV.PING", reply=inbox)
        await asyncio.sleep(0.5)


asyncio.run(observe(sys.argv[1]))
