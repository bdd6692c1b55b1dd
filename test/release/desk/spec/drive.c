#include <stdlib.h>

#include "desk.h"

int main(void) {
    desk_t desk = {0, 0};
    srand((unsigned)atol(getenv("TLAFIT_SEED")));
    for (int step = 0; step < 30; step++) {
        int guest = 1 + rand() % 2;
        if (rand() % 2) desk_take(&desk, guest);
        else desk_give_back(&desk, guest);
    }
}
