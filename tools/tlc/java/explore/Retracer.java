package tlafit.explore;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.State;
import tlafit.eval.Transition;
import tlafit.eval.Values;
import tlafit.explore.Moves.Move;
import tlc2.tool.StateVec;
import tlc2.value.impl.Value;

/**
 * Takes the steps of the traces again as moves, so that a walk can go on from any of their states,
 * and a counterexample can be shrunk right back to its start.
 */
final class Retracer implements Stepper.Chooser {
  private final Hunt hunt;
  private final Moves moves;
  private final Stepper stepper;
  private Transition wanted;

  Retracer(Hunt hunt, Moves moves, Stepper stepper) {
    this.hunt = hunt;
    this.moves = moves;
    this.stepper = stepper;
  }

  /** The states that the traces reach from these, each once. Half the time is left for walks. */
  List<Node> nodesAfter(List<Node> starts) {
    Map<State, List<Transition>> onward = new HashMap<>();
    for (Transition step : hunt.ground.traced) {
      onward.computeIfAbsent(step.from(), state -> new ArrayList<>()).add(step);
    }
    if (onward.isEmpty()) return List.of();
    List<Node> nodes = new ArrayList<>(starts);
    Set<State> seen = new HashSet<>(starts.stream().map(Node::state).toList());
    for (int i = 0; i < nodes.size() && !hunt.isHalfOver(); i++) {
      for (Transition step : onward.getOrDefault(nodes.get(i).state(), List.of())) {
        Node node = seen.contains(step.to()) ? null : retake(step, nodes.get(i));
        if (node != null && seen.add(step.to())) nodes.add(node);
      }
    }
    return nodes.subList(starts.size(), nodes.size());
  }

  /** Null when no move leads there, as when an argument is none of a huge set's samples. */
  private Node retake(Transition step, Node from) {
    wanted = step;
    int action = hunt.ground.actions.indexOf(step.action()) + 1;
    List<Move> likely =
        moves.all.stream()
            .filter(move -> move.action() == 0 || move.action() == action)
            .sorted(
                Comparator.comparing(move -> !move.arguments().stream().allMatch(this::isGiven)))
            .toList();
    for (Move move : likely) {
      try {
        Node node = stepper.take(move, from, this);
        if (node != null) return node;
      } catch (RuntimeException | StackOverflowError inAnotherStep) {
        // A walk from here will meet it, and tell.
      }
    }
    return null;
  }

  private boolean isGiven(Value value) {
    return wanted.arguments().stream().anyMatch(argument -> Values.same(argument, value));
  }

  @Override
  public boolean choose(
      Stepper.Choice choice, SemanticNode at, List<Value> options, Predicate<Value> take) {
    return options.stream().filter(this::isGiven).anyMatch(take)
        || options.stream().filter(option -> !isGiven(option)).anyMatch(take);
  }

  @Override
  public int successor(StateVec successors, State from) {
    for (int i = 0; i < successors.size(); i++) {
      if (new State(successors.elementAt(i), from).equals(wanted.to())) return i;
    }
    return -1;
  }
}
