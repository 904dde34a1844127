import argparse
import sys

from scripts.soak import differential, faults, fuzz, load, routes, waits
from scripts.soak.verdicts import failures
from tests.kit.differential.sessions import ROUTES
from tests.kit.parsers import parsers

PARTS = {
    "load": load.run,
    "faults": faults.run,
    "waits": waits.run,
    "fuzz": fuzz.run,
    "routes": routes.run,
    "differential": differential.run,
}

parser = argparse.ArgumentParser(prog="make soak", description="Exits 1 if a check fails.")
parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
parser.add_argument("--short", action="store_true", help="a twentieth of each count")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--events", type=int, default=100_000)
parser.add_argument("--faults", type=int, default=1000)
parser.add_argument("--steps", type=int, default=300, help="of the part `waits`")
parser.add_argument("--inputs", type=int, default=2000, help="for each parser, and for each server's routes")
parser.add_argument("--cases", type=int, default=500, help="cards to compare with the disk, over all routes")
parser.add_argument("--route", choices=ROUTES, action="append", help="compare only the cards of this one")
parser.add_argument("--fault", choices=faults.FAULTS, action="append", help="inject only this kind")
parser.add_argument("--parser", choices=parsers(), action="append", help="fuzz only this one")
parser.add_argument("--lanes", type=int, default=3, help="how many scratch homes share the faults")

if __name__ == "__main__":
    options = parser.parse_args()
    for count in ("events", "faults", "steps", "inputs", "cases") if options.short else ():
        setattr(options, count, getattr(options, count) // 20)
    for part in options.only or PARTS:
        print(f"\n{part}, seed {options.seed}", flush=True)
        PARTS[part](options)
    sys.exit(bool(failures))
