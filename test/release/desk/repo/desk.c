#include "desk.h"

int desk_take(desk_t *desk, int guest) {
    if (desk->holder != 0) return -1;
    desk->holder = guest;
    desk->loans++;
    return 0;
}

int desk_give_back(desk_t *desk, int guest) {
    if (desk->holder != guest) return -1;
    desk->holder = 0;
    return 0;
}
