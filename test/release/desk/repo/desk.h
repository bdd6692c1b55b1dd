/* Lends one key at a time, and numbers each loan. */
typedef struct {
    int holder;
    int loans;
} desk_t;

int desk_take(desk_t *desk, int guest);
int desk_give_back(desk_t *desk, int guest);
