"""Behaves towards the stack as a worker does, but starts in milliseconds and fails on request."""

import os
import socket
import sys
import time

fault = os.environ.get("WAYHOLD_TEST_FAULT")
if fault == "before connecting":
    sys.exit("the stand-in fails before connecting")
host, port = os.environ["TEMPORAL_ADDRESS"].split(":")
with socket.create_connection((host, int(port))):
    if fault == "chatter":
        for _ in range(300):
            print("x" * 50_000)
        print("the end of the chatter")
    time.sleep(0.4 if fault == "after connecting" else 600)
sys.exit("the stand-in fails after connecting")
