import os
import random
import threading

from fence import Fence

fence = Fence()


def client(seed):
    choices = random.Random(seed)
    token = 0
    for _ in range(40):
        token = fence.acquire() or token
        fence.write(max(0, token + choices.choice([-2, -1, 0, 0, 0, 1, 9])))
        if choices.random() < 0.4:
            fence.expire()


def follow(script):
    for line in script:
        step, *fields = line.rstrip("\n").split("\t")
        if step == "Write":
            fence.write(int(fields[0].split("=")[1]))
        elif step in ("Acquire", "Expire"):
            getattr(fence, step.lower())()


if "TLAFIT_SCRIPT" in os.environ:
    follow(open(os.environ["TLAFIT_SCRIPT"]))
else:
    for number in range(3):
        threading.Thread(target=client, args=[f"{os.environ['TLAFIT_SEED']} {number}"]).start()
