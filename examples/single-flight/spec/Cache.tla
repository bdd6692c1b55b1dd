---- MODULE Cache ----
EXTENDS Naturals
CONSTANT MaxVersion
VARIABLES cached, loading, version,
          began  \* the version at which the latest load began
vars == <<cached, loading, version, began>>

Init == cached = FALSE /\ loading = FALSE /\ version = 0 /\ began = 0

Begin == ~cached /\ ~loading /\ loading' = TRUE /\ began' = version /\ UNCHANGED <<cached, version>>
Finish == loading /\ loading' = FALSE /\ cached' = (began = version) /\ UNCHANGED <<version, began>>
Invalidate == version' = version + 1 /\ cached' = FALSE /\ UNCHANGED <<loading, began>>

Next == Begin \/ Finish \/ Invalidate
Spec == Init /\ [][Next]_vars
Bound == version <= MaxVersion

NeverStale == cached => began = version
NoNeedlessLoad == ~(cached /\ loading)
====
