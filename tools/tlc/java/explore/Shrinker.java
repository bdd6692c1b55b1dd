package tlafit.explore;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.tool.StateVec;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/**
 * Drops steps from a behaviour for as long as it still ends in the same fault. The steps after a
 * gap make the choices that they made before, or the nearest, and one that cannot is dropped too.
 */
final class Shrinker implements Stepper.Chooser {
  private final Stepper stepper;
  private final long deadline;
  private Predicate<Node> isFault;

  /** The step whose choices are being made again. */
  private Node model;

  Shrinker(Stepper stepper, long deadline) {
    this.stepper = stepper;
    this.deadline = deadline;
  }

  /** No single step can be dropped from the result, unless the time ran out. */
  Node shrink(Node last, Predicate<Node> isFault) {
    this.isFault = isFault;
    List<Node> best = last.behaviour();
    for (int gap = best.size() / 4; gap > 2; gap /= 2) best = withoutGaps(best, gap, gap);
    for (int before = 0; before != best.size(); ) {
      before = best.size();
      // Two steps that undo each other may only be dropped together.
      best = withoutGaps(withoutGaps(withoutLoops(best), 1, 1), 2, 1);
    }
    return best.get(best.size() - 1);
  }

  private List<Node> withoutGaps(List<Node> best, int gap, int stride) {
    for (int end = best.size() - 1; end > gap && System.nanoTime() < deadline; end -= stride) {
      Node shorter = replay(best.get(end - gap - 1), best.subList(end, best.size()));
      if (shorter == null) continue;
      best = shorter.behaviour();
      end = Math.min(end - gap + stride, best.size() - 1 + stride);
    }
    return best;
  }

  /** Goes on from each state as the behaviour did when it was there for the last time. */
  private List<Node> withoutLoops(List<Node> nodes) {
    Map<State, Integer> lastAt = new HashMap<>();
    for (int i = 0; i < nodes.size() - 1; i++) lastAt.put(nodes.get(i).state(), i);
    List<Node> steps = new ArrayList<>();
    for (int i = 0; i < nodes.size() - 1; ) {
      i = lastAt.get(nodes.get(i).state()) + 1;
      steps.add(nodes.get(i));
    }
    Node shorter = replay(nodes.get(0), steps);
    return shorter == null ? nodes : shorter.behaviour();
  }

  /** Makes the choices of `step` again, from another state. */
  Node repeat(Node step, Node from) {
    model = step;
    return stepper.take(step.move(), from, this);
  }

  private Node replay(Node node, List<Node> steps) {
    try {
      for (Node step : steps) {
        Node next = repeat(step, node);
        if (next == null) continue;
        if (isFault.test(next)) return next;
        node = next;
      }
    } catch (RuntimeException | StackOverflowError anotherFault) {
      // It is not the behaviour that is looked for.
    }
    return null;
  }

  @Override
  public boolean choose(
      Stepper.Choice choice, SemanticNode at, List<Value> options, Predicate<Value> take) {
    for (Stepper.Pick pick : model.picks()) {
      if (pick.at() != at) continue;
      for (Value option : options) if (Values.same(option, pick.value())) return take.test(option);
      Value nearest =
          Values.nearest(pick.value(), new SetEnumValue(options.toArray(Value[]::new), true));
      return nearest != null && take.test(nearest);
    }
    return options.stream().anyMatch(take);
  }

  /** The one that agrees with the earlier step in the most variables. */
  @Override
  public int successor(StateVec successors, State from) {
    int best = 0;
    int fewest = Integer.MAX_VALUE;
    for (int i = 0; successors.size() > 1 && i < successors.size(); i++) {
      int differing =
          new State(successors.elementAt(i), null).variablesThatDifferFrom(model.state()).size();
      if (differing < fewest) best = i;
      fewest = Math.min(fewest, differing);
    }
    return best;
  }
}
