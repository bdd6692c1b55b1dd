package tlafit.replay;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tla2sany.semantic.OpDefNode;
import tlafit.Json;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.tool.TLCState;
import tlc2.value.impl.Value;
import util.UniqueString;

/**
 * The states that a trace, or with `windows` a line, starts in: those of Init, with the binding's
 * `start` on top.
 */
final class Starts {
  /** An evaluation error in an operator of `start`, or in Init if that is null. */
  static final class Failure extends RuntimeException {
    final Fields json;

    Failure(OpDefNode operator, String message) {
      json = Fields.of(operator).with("error", message);
    }
  }

  private static final String TOO_MANY =
      "There are more than %d start states. Give `start` the values that the code begins with."
          .formatted(Search.MAX_CANDIDATES);

  private final Evaluator evaluator;
  private final List<Json> assignments;
  private final List<State> initial = new ArrayList<>();

  Starts(Evaluator evaluator, Json plan) {
    this.evaluator = evaluator;
    assignments = plan.get("start").map(one -> one);
    try {
      if (!plan.flag("usesInit")) initial.add(null);
      else evaluator.tool.getInitStates(state -> add(initial, new State(state.copy(), null)));
    } catch (RuntimeException | StackOverflowError error) {
      throw new Failure(null, Evaluator.messageOf(error));
    }
    if (initial.isEmpty()) throw new Failure(null, "No state satisfies it.");
  }

  /** Whether traces begin where behaviours do. */
  boolean areInitial() {
    return assignments.isEmpty();
  }

  Set<State> at(Plan.Line line) {
    Set<State> states = new LinkedHashSet<>();
    for (State base : initial) {
      assign(0, base, base == null ? TLCState.Empty.createEmpty() : base.tlc, line, states);
    }
    return states;
  }

  private static boolean add(Collection<State> states, State state) {
    if (states.size() == Search.MAX_CANDIDATES) throw new IllegalStateException(TOO_MANY);
    return states.add(state);
  }

  private void assign(int index, State base, TLCState partial, Plan.Line line, Set<State> states) {
    if (index == assignments.size()) {
      add(states, new State(partial.copy(), base));
      return;
    }
    Json start = assignments.get(index);
    OpDefNode operator = evaluator.definition(start.text("operator"));
    try {
      Value value = evaluator.value(evaluator.call(operator, List.of(line.event())), base);
      List<Value> choices = start.flag("anyMember") ? Values.members(value) : List.of(value);
      if (choices.isEmpty()) throw new IllegalStateException("The set is empty.");
      UniqueString variable = UniqueString.uniqueStringOf(start.text("variable"));
      for (Value choice : choices) {
        assign(index + 1, base, partial.copy().bind(variable, choice), line, states);
      }
    } catch (RuntimeException | StackOverflowError error) {
      throw error instanceof Failure own ? own : new Failure(operator, Evaluator.messageOf(error));
    }
  }
}
