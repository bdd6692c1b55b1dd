# Added by tlafit: logs the values that probes read. It keeps to Python 3.8.
import collections.abc as abc, enum, itertools, json, math, os, sys, threading, types, weakref
from time import monotonic_ns

MAX_DEPTH, MAX_BYTES = 24, 256 * 1024
TOO_LARGE = "the value is cyclic, too deep or too large: record only the parts that the spec needs"
MACHINERY = ("_thread", "threading", "asyncio", "_asyncio", "concurrent", "socket", "_io", "logging", "weakref")
FOLDER, KEY = os.environ.get("TLAFIT_TRACER_LOG"), os.environ.get("TLAFIT_TRACER_KEY", "")
LOCK_FREE = os.environ.get("TLAFIT_TRACER_LOCK_FREE")
numbers = itertools.count(1)
# The calls of coroutines and generators that have begun and not ended, by their frames.
suspendable = {}


class Thread(threading.local):
    busy, pid, running = False, None, ()


thread = Thread()


def queued(value):
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__}
    return value.queue if "queue.Queue" in kinds else value._queue if "asyncio.queues.Queue" in kinds else None


def is_machinery(value):
    return (callable(value) or type(value).__module__.split(".")[0] in MACHINERY) and queued(value) is None


def attributes(value):
    slots = [name for kind in type(value).__mro__ for name, slot in vars(kind).items()
             if isinstance(slot, types.MemberDescriptorType) and hasattr(value, name)]
    if not slots and not hasattr(value, "__dict__"):
        raise TypeError(f"a {type(value).__name__} cannot be recorded")
    found = {**{name: getattr(value, name) for name in slots}, **getattr(value, "__dict__", {})}
    return {name: part for name, part in found.items() if not is_machinery(part)}


def plain(value, depth, parts):
    if depth > MAX_DEPTH or next(parts) > MAX_BYTES:
        raise ValueError(TOO_LARGE)
    inner = lambda part: plain(part, depth + 1, parts)
    if isinstance(value, enum.Enum):
        return value.name or inner(value.value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        data = bytes(value)
        return data.decode() if all(32 <= byte < 127 for byte in data) else "0x" + data.hex()
    if isinstance(value, BaseException):
        return type(value).__name__
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return inner(value._asdict())
    if isinstance(value, abc.Mapping):
        pairs = [[inner(key), inner(part)] for key, part in list(value.items())]
        is_record = all(isinstance(key, str) and not key.startswith("$") for key, _ in pairs)
        return dict(sorted(pairs, key=lambda pair: pair[0])) if is_record else {"$map": pairs}
    if isinstance(value, abc.Set):
        return {"$set": [inner(part) for part in list(value)]}
    if isinstance(value, (abc.Sequence, abc.ValuesView)):
        return [inner(part) for part in list(value)]
    if queued(value) is not None:
        return inner(list(queued(value)))
    if isinstance(value, abc.Iterator) or is_machinery(value):
        raise TypeError(f"a {type(value).__name__} cannot be recorded")
    return inner(attributes(value))


def payload_of(read):
    try:
        values = read()
        text = None if values is None else json.dumps(plain(values, 0, itertools.count()), separators=(",", ":"))
        return json.dumps(TOO_LARGE) if text and len(text) > MAX_BYTES else text
    except Exception as fault:
        return json.dumps(f"{type(fault).__name__}: {fault}")


def write(tag, read):
    thread.busy = True
    try:
        payload = payload_of(read)
    finally:
        thread.busy = False
    if payload is None:
        return
    # A forked process starts with its parent's thread.
    if thread.pid != os.getpid():
        thread.pid, thread.number, thread.began, thread.count = os.getpid(), next(numbers), monotonic_ns(), 0
    writer = f"{thread.pid} {thread.number} {thread.began}.{thread.number}:{thread.count}"
    record = f"{writer} {monotonic_ns()} {tag} {read.__code__.co_filename}\t{payload}".encode(errors="replace")
    thread.count += 1
    check = 0x811C9DC5
    for byte in KEY.encode() + record:
        check = ((check ^ byte) * 0x01000193) & 0xFFFFFFFF
    name = f"{thread.pid}-{thread.number}" if LOCK_FREE else "all"
    file = os.open(os.path.join(FOLDER, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.write(file, b"%d %s\n" % (check, record))
    os.close(file)


def note_turns():
    """Says which calls have given up this thread since its last record, and which have got it."""
    running, frame = [], sys._getframe()
    while frame:
        if frame in suspendable:
            running.insert(0, suspendable[frame])
        frame = frame.f_back
    before, thread.running = thread.running, running
    for call in reversed(before):
        if call not in running and call.frame and call.thread == threading.get_ident():
            write(*call.suspend)
    for call in running:
        if call not in before or call.thread != threading.get_ident():
            call.thread = threading.get_ident()
            write(*call.resume)


def log(tag, read):
    if FOLDER and not thread.busy:
        if suspendable:
            note_turns()
        write(tag, read)


known, identities = {}, itertools.count(1)


def identity(value):
    """An address is used again once its object is gone, so one that allows no weak reference is kept alive."""
    key = id(value)
    if value is not None and key not in known:
        is_weak = type(value).__weakrefoffset__ != 0
        known[key] = next(identities), weakref.ref(value, lambda _: known.pop(key)) if is_weak else value
    return None if value is None else known[key][0]


class Around:
    """Runs an action at the end of a `with`, of either kind."""

    def __init__(self, action):
        self.action = action

    def __enter__(self):
        pass

    def __exit__(self, kind, thrown, stack):
        self.action(thrown)

    async def __aenter__(self):
        pass

    async def __aexit__(self, kind, thrown, stack):
        self.action(thrown)


class Call:
    result = thrown = frame = None
    released = False

    def __init__(self):
        self.id = next(numbers)

    def takes_turns(self, suspend, resume):
        if FOLDER and not thread.busy:
            self.frame, self.thread = sys._getframe(1), threading.get_ident()
            self.suspend, self.resume = suspend, resume
            suspendable[self.frame] = self
            thread.running = [*thread.running, self]

    def watched(self, leave, on_release=None):
        self.on_release = on_release

        def end(thrown):
            self.result, self.thrown = (self.result if thrown is None else None), thrown
            leave()
            suspendable.pop(self.frame, None)
            # These hold the call's variables, which must be freed as early as without a probe.
            self.result = self.thrown = self.frame = self.on_release = None

        return Around(end)

    def gives(self, result):
        self.result = result
        return result

    def release(self, _=None):
        self.released = True
        self.on_release()

    def holding(self):
        return Around(self.release)


vars(sys).setdefault("tlafit_tracer", types.SimpleNamespace(log=log, id=identity, Call=Call, thread=thread))
