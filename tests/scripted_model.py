"""A stand-in model command. The document in its prompt is its script.

A document is `NAME: REPLY | REPLY | …`, with a reply for each attempt, and the last one repeats.
Each call is noted in the folder `calls`, with its prompt and arguments.
"""

import json
import os
import re
import sys
import time

prompt = sys.stdin.read()
name, script = re.findall(r"(?m)^(doc\w*): (.*)$", prompt)[0]
os.makedirs("calls", exist_ok=True)
with open(f"calls/{name}", "a+") as calls:
    calls.seek(0)
    attempt = len(calls.readlines())
    note = {"prompt": prompt, "argv": sys.argv[1:], "pid": os.getpid(), "time": time.time()}
    print(json.dumps(note), file=calls)

replies = script.split(" | ")
for step in replies[min(attempt, len(replies) - 1)].split(" ; "):
    word, _, rest = step.partition(" ")
    if word == "fail":
        sys.exit(rest)
    elif word == "sleep":
        time.sleep(float(rest))
    elif word == "await":
        while not os.path.exists(rest):
            time.sleep(0.01)
    else:
        print(step, flush=True)
