"""Asks a real model through llm, and counts the replies that give records. Not a test.

    python tests/tools/real_model.py MODEL tuning|report [system|message]...

Tune the prompt on the first dozen tasks only. `system` passes `spark prompt` as the system
prompt, and `message` passes `spark prompt TASK` as the whole message. Each reply goes to stderr.
"""

import shlex
import subprocess
import sys
from collections import Counter

from llm.utils import extract_fenced_code_block
from measure import SPARK

TASKS = {
    "tuning": [
        ("Translate this French sign into English: 1. Sortie 2. Billets 3. Quai", None),
        ("Translate this Spanish menu into English: 1. Sopa del día 2. Pollo asado", None),
        ("Translate this German notice into English: 1. Eingang 2. Bitte klingeln", None),
        ("Give me three useful Italian expressions for a restaurant.", None),
        ("What does the French word 'bibliothèque' mean?", None),
        ("Translate into Spanish: Where is the station?", None),
        ("List four countries of Europe and their capitals.", "country, capital"),
        ("Ana is 31, Tom is 45 and Mei is 28. List the people.", "name, age int"),
        ("List three fruits with their colours.", "fruit, colour"),
        ("Apples cost 2.5 and pears cost 3.2. List the prices.", "item, price float"),
        ("Name three animals and say whether each can fly.", "animal, flies bool"),
        ("List three novels with author and year.", "title, author, year int"),
    ],
    "report": [
        ("Translate this Italian sign into English: 1. Uscita 2. Biglietteria", None),
        ("Translate this French menu into English: 1. Soupe 2. Poisson 3. Fromage", None),
        ("Translate this Spanish notice into English: 1. No fumar 2. Cerrado los lunes", None),
        ("Give me three useful German expressions for a hotel.", None),
        ("What does the Spanish word 'biblioteca' mean?", None),
        ("Translate into French: I would like some water.", None),
        ("List four states of the USA and their capitals.", "state, capital"),
        ("The red team scored 12, blue 7 and green 19. List the scores.", "team, score int"),
        ("List three metals with their chemical symbols.", "metal, symbol"),
        ("The box weighs 1.5 kg and the bag 0.4 kg. List the weights.", "thing, kg float"),
        ("Name three planets and say whether each has rings.", "planet, rings bool"),
        ("List three films with director and year.", "title, director, year int"),
    ],
}


def output(command, text=""):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return done.stdout, done.returncode


def ask(model, way, task, flags):
    llm = ["llm", "-n", "-m", model, "-o", "max_tokens", "250", "-o", "temperature", "0"]
    if way == "system":
        reply, code = output([*llm, "-s", output([SPARK, "prompt", *flags])[0], task])
    else:
        reply, code = output(llm, output([SPARK, "prompt", *flags, task])[0])
    assert code == 0, shlex.join(llm)
    return reply


def records(reply, flags):
    """What each reader gets from one reply. jq checks no fields, so --raw is its equal."""
    parse = [SPARK, "parse", "-q"]
    lenient = ["--anywhere", "--repair"]
    block = extract_fenced_code_block(reply) or reply  # This is what `llm -x` prints.
    return {
        "spark parse": output([*parse, *flags], reply)[0],
        "with --anywhere --repair": output([*parse, *flags, *lenient], reply)[0],
        "spark parse --raw": output([*parse, "--raw"], reply)[0],
        "--raw --anywhere --repair": output([*parse, "--raw", *lenient], reply)[0],
        "llm -x and jq": output(["jq", "-c", "objects"], block)[0],
    }


if __name__ == "__main__":
    model, tasks, *ways = sys.argv[1:]
    for way in ways or ("system", "message"):
        replies = Counter()
        for task, schema in TASKS[tasks]:
            flags = ["--schema", schema] if schema else []
            reply = ask(model, way, task, flags)
            print(f"--- {way}: {task}\n{reply}", file=sys.stderr, flush=True)
            replies.update({name: int(bool(got)) for name, got in records(reply, flags).items()})
        print(way, dict(replies), flush=True)
