---- MODULE Receiver ----
EXTENDS Naturals
CONSTANTS Window, MaxPacket
VARIABLES next, early
vars == <<next, early>>

Init == next = 0 /\ early = {}

Receive(p) ==
    LET have == early \cup {p}
        gap == CHOOSE n \in next..next + Window : n \notin have /\ next..n \subseteq have \cup {n}
    IN /\ p >= next /\ p < next + Window
       /\ next' = gap
       /\ early' = {n \in have : n > gap}

Next == \E p \in 0..MaxPacket : Receive(p)
Spec == Init /\ [][Next]_vars

HoldsOnlyTheWindow == \A p \in early : p > next /\ p < next + Window
NothingIsLost == [][next' >= next /\ \A p \in early : p \in early' \/ p < next']_vars
====
