"""Fuzz one parser with Atheris: python -m tests.fuzz PARSER FOLDER [CPU_SECONDS].

FOLDER/PARSER keeps the corpus between runs, and may be given real files to start from. The first
input of each kind of traceback, and any that takes too long, is saved beside it.
"""

import logging
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

from tests.fuzz.mutations import TOKEN, mutated, pumped

SLOW_SECONDS = 4

name, folder = sys.argv[1], Path(sys.argv[2])
seconds = float(sys.argv[3]) if len(sys.argv) > 3 else 600
logging.disable()

with atheris.instrument_imports(include=["kg"]):
    from kg.errors import KgError
    from tests.fuzz.parsers import PARSERS, SEEDS

    # Formats are imported on first use, and only those imported here guide the search.
    seed = SEEDS[name].read_bytes()
    scratch = tempfile.TemporaryDirectory()
    path = Path(scratch.name, SEEDS[name].name)
    for padding in range(6):
        path.write_bytes(seed + b"\n" * padding)
        PARSERS[name](path)

corpus = folder / name
corpus.mkdir(parents=True, exist_ok=True)
(corpus / "seed").write_bytes(seed)
words = list({word for file in corpus.iterdir() for word in TOKEN.findall(file.read_bytes())})
faults, runs, chance, start = set(), 0, random.Random(), time.process_time()


class Slow(BaseException):
    pass


def interrupt(*_):
    raise Slow


def attempt(data):
    path.write_bytes(data)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        PARSERS[name](path)
    except KgError:
        pass
    except BaseException as error:  # A panic in Rust is no Exception.
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "/kg/" in frame.filename or frame is frames[1]][-1]
        fault = f"{name}.{type(error).__name__}.{Path(last.filename).stem}.{last.lineno}"
        if not frames[-1].filename.count("/kg/"):
            fault += "." + "-".join(filter(str.isalpha, str(error).split()[:8]))[:50]
        if fault not in faults:
            faults.add(fault)
            (folder / f"{fault}.input").write_bytes(data)
            (folder / f"{fault}.txt").write_text(traceback.format_exc(), errors="replace")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def one_input(data):
    global runs
    runs += 1
    attempt(data)
    if runs % 2000 == 0:
        attempt(pumped(data, chance))
    if time.process_time() - start > seconds:
        print(f"{name}: {runs:,} inputs in {seconds:.0f} CPU s, {len(faults)} faults", flush=True)
        scratch.cleanup()
        os._exit(bool(faults))


def mutate(data, max_size, _seed):
    if chance.random() < 0.35:
        return atheris.Mutate(data, max_size)
    return mutated(data, chance, words)[:max_size]


signal.signal(signal.SIGVTALRM, interrupt)
options = ["-max_len=6000", "-verbosity=0", f"-artifact_prefix={folder}/{name}."]
atheris.Setup([sys.argv[0], str(corpus), *options], one_input, custom_mutator=mutate)
atheris.Fuzz()
