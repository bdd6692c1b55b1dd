# Added by tlafit: switches small changes to the code on, notes which were reached, and pauses threads.
import collections, operator, os, random, sys, threading, types
from time import sleep

MUTANT, SEED = int(os.environ.get("TLAFIT_TRACER_MUTANT") or 0), os.environ.get("TLAFIT_SEED")
HITS, PAUSES = os.environ.get("TLAFIT_TRACER_HITS"), os.environ.get("TLAFIT_TRACER_PAUSES")
seen, arrivals, slept = set(), collections.Counter(), collections.Counter()


def append(path, text):
    if path:
        with open(path, "a") as file:
            file.write(text)


def on(number):
    if number not in seen:
        seen.add(number)
        append(HITS, f"{number}\n")
    return number == MUTANT


def truth(value):
    """None for what is neither true nor false, such as an array."""
    try:
        return bool(value)
    except Exception:
        return None


def test(site, value):
    on(site)
    holds = truth(value)
    return not holds if holds is not None and on(site + (1 if holds else 2)) else value


def keeps(site):
    on(site)
    return not on(site + 1)


def comparing(compare, moved):
    def method(edge, right):
        on(edge.site)
        value = compare(edge.left, right)
        if type(value) is not bool:
            return value
        try:
            is_tie = moved(edge.left, right) is not value
        except Exception:
            is_tie = False
        return value != (is_tie and on(edge.site + 1))

    return method


class Edge:
    """Stands for the left side of a comparison."""

    def __init__(self, site, left):
        self.site, self.left = site, left

    __lt__, __le__ = comparing(operator.lt, operator.le), comparing(operator.le, operator.lt)
    __gt__, __ge__ = comparing(operator.gt, operator.ge), comparing(operator.ge, operator.gt)


def pause(site, one_in, most_micros, budget):
    tracer = getattr(sys, "tlafit_tracer", None)
    if not PAUSES or slept[site] >= 40 or threading.active_count() == 1 or (tracer and tracer.thread.busy):
        return
    arrivals[site] += 1
    draws = random.Random(f"{SEED} {site} {arrivals[site]}")
    if draws.randrange(one_in) == 0:
        slept[site] += 1
        if os.path.getsize(PAUSES) < budget:
            micros = draws.randrange(most_micros)
            append(PAUSES, "." * (micros // 1000 + 1))
            sleep(micros / 1e6)


vars(sys).setdefault("tlafit_tracer_switches", types.SimpleNamespace(test=test, keeps=keeps, Edge=Edge, pause=pause))
