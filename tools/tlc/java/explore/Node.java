package tlafit.explore;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import tlafit.eval.State;
import tlc2.value.impl.Value;

/** The last state of a behaviour, and how it was reached. An initial state has no parent. */
record Node(
    State state,
    Node parent,
    int depth,
    Moves.Move move,
    int action,
    List<Stepper.Pick> picks,
    BitSet outcomes) {
  static Node initial(State state) {
    return new Node(state, null, 1, null, 0, List.of(), new BitSet());
  }

  /** The member that the step took from a pool, or null. */
  Value drawn() {
    for (Stepper.Pick pick : picks) if (pick.choice() == Stepper.Choice.POOL) return pick.value();
    return null;
  }

  List<Node> behaviour() {
    List<Node> nodes = new ArrayList<>(depth);
    for (Node node = this; node != null; node = node.parent) nodes.add(node);
    Collections.reverse(nodes);
    return nodes;
  }
}
