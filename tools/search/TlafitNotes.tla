---------------------------- MODULE TlafitNotes ----------------------------
(* Lets a search note what it meets and go on, where TLC itself would stop. *)
(* The notes add nothing to the state, and all workers share the counters.  *)
LOCAL INSTANCE Naturals
LOCAL INSTANCE TLC

\* TlafitNotes.java implements these.
TlafitMark(tlafitA) == TRUE
TlafitMarked(tlafitA) == tlafitA
TlafitCount(tlafitA) == TRUE
TlafitCounted(tlafitA) == 0
TlafitTried(tlafitA, tlafitB) == TRUE
TlafitSame(tlafitA, tlafitB) == TRUE
TlafitBranch(tlafitA, tlafitB) == tlafitB
TlafitNoted(tlafitA) == 0
TlafitKeep(tlafitA, tlafitB) == tlafitB
TlafitAmong(tlafitA, tlafitB) == tlafitA

\* The configuration replaces these with operators of the root module, which an instance could not name.
TlafitStep(tlafitA) == TRUE
TlafitSamples(tlafitA) == <<>>

\* Always true. Counts once, when `tlafitB` is first false.
TlafitWatch(tlafitA, tlafitB) == IF TlafitCounted(tlafitA) > 0 \/ tlafitB THEN TRUE ELSE TlafitCount(tlafitA)
TlafitBelow(tlafitA, tlafitB) == TlafitCounted(tlafitA) < tlafitB
TlafitSlot(tlafitA, tlafitB, tlafitC) == tlafitA * tlafitB + tlafitC

TlafitStatesAtMost(tlafitA) == TLCGet("distinct") <= tlafitA
TlafitTry(tlafitA) == TlafitTried(TLCGet("level"), tlafitA)
TlafitAbove(tlafitA) == TLCGet("level") < tlafitA
=============================================================================
