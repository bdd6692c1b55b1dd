---- MODULE Desk ----
EXTENDS Naturals
CONSTANT Guest
VARIABLES holder, loans
vars == <<holder, loans>>

Init == holder = 0 /\ loans = 0

\* desk.c:3-8
Take(g) ==
    /\ holder = 0
    /\ holder' = g
    /\ loans' = loans + 1

GiveBack(g) ==
    /\ holder = g
    /\ holder' = 0
    /\ UNCHANGED loans

Next == \E g \in Guest : Take(g) \/ GiveBack(g)
Spec == Init /\ [][Next]_vars

Small == loans <= 3
TypeOK == holder \in Guest \cup {0} /\ loans \in Nat
NoTheft == [][holder # 0 => holder' \in {holder, 0}]_vars
====
