package tlafit.conform;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tla2sany.semantic.OpDefNode;
import tlc2.tool.TLCState;
import tlc2.value.impl.Value;

/**
 * The states that a trace, or with `windows` a line, starts in: those of Init, with the binding's
 * `start` on top.
 */
final class Starts {
  /** An evaluation error in an operator of `start`, or in Init if that is null. */
  static final class Failure extends RuntimeException {
    final transient OpDefNode operator;

    Failure(OpDefNode operator, String message) {
      super(message);
      this.operator = operator;
    }
  }

  private static final String TOO_MANY =
      "There are more than "
          + Search.MAX_CANDIDATES
          + " start states. Give `start` the values that the code begins with.";

  private final Plan plan;
  private final List<State> initial = new ArrayList<>();

  Starts(Plan plan) {
    this.plan = plan;
    if (!plan.usesInit) {
      initial.add(null);
      return;
    }
    try {
      plan.evaluator.tool.getInitStates(
          state -> {
            if (initial.size() == Search.MAX_CANDIDATES) throw new IllegalStateException(TOO_MANY);
            return initial.add(new State(state.copy(), null));
          });
    } catch (RuntimeException | StackOverflowError error) {
      throw new Failure(null, Evaluator.messageOf(error));
    }
    if (initial.isEmpty()) throw new Failure(null, "No state satisfies it.");
  }

  List<State> at(Plan.Line line) {
    Set<State> states = new LinkedHashSet<>();
    for (State base : initial) {
      assign(
          0,
          base,
          base == null ? TLCState.Empty.createEmpty() : base.tlc,
          List.of(line.event()),
          states);
    }
    return List.copyOf(states);
  }

  private void assign(
      int index, State base, TLCState partial, List<Value> line, Set<State> states) {
    if (index == plan.start.size()) {
      states.add(new State(partial.copy(), base));
      if (states.size() > Search.MAX_CANDIDATES) throw new IllegalStateException(TOO_MANY);
      return;
    }
    Plan.Start start = plan.start.get(index);
    try {
      Value value = plan.evaluator.value(plan.evaluator.call(start.operator(), line), base);
      List<Value> choices = start.anyMember() ? Values.members(value) : List.of(value);
      if (choices.isEmpty()) throw new IllegalStateException("The set is empty.");
      for (Value choice : choices) {
        assign(
            index + 1,
            base,
            partial.copy().bind(State.keyOf(start.variable()), choice),
            line,
            states);
      }
    } catch (RuntimeException | StackOverflowError error) {
      throw error instanceof Failure failure
          ? failure
          : new Failure(start.operator(), Evaluator.messageOf(error));
    }
  }
}
