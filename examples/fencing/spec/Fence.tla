---- MODULE Fence ----
EXTENDS Naturals
CONSTANT MaxToken
VARIABLES held, token, newest
vars == <<held, token, newest>>

Init == held = FALSE /\ token = 0 /\ newest = 0

Acquire == ~held /\ held' = TRUE /\ token' = token + 1 /\ UNCHANGED newest
Expire == held' = FALSE /\ UNCHANGED <<token, newest>>
Write(t) == t >= newest /\ t <= token /\ newest' = t /\ UNCHANGED <<held, token>>

Next == Acquire \/ Expire \/ \E t \in 0..MaxToken : Write(t)
Spec == Init /\ [][Next]_vars
Bound == token <= MaxToken

OnlyIssuedTokensWrite == newest <= token
NoStaleWrite == [][newest' >= newest]_vars
OneHolder == [][token' # token => ~held /\ held']_vars
====
