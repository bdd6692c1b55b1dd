version: 1
run: python3 drive.py
steer: python3 drive.py
driver: { drive.py: drive.py }
probes:
  - { event: Acquire, file: fence.py, in: Fence.acquire, at: exit, fields: { got: $result, held: self.held } }
  - { event: Expire, file: fence.py, in: Fence.expire, at: exit, fields: { held: self.held } }
  - { event: Write, file: fence.py, in: Fence.write, at: exit, fields: { token: token, ok: $result, newest: self.newest } }
