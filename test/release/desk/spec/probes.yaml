version: 1
build: cc -pthread drive.c desk.c -o drive
run: ./drive
driver: { drive.c: drive.c }
probes:
  - event: Take
    file: desk.c
    in: desk_take
    at: exit
    fields: &desk { guest: guest, ok: $result == 0, holder: desk->holder, loans: desk->loans }
  - event: GiveBack
    file: desk.c
    in: desk_give_back
    at: exit
    fields: *desk
