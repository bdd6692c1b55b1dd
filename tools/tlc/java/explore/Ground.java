package tlafit.explore;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tlafit.Json;
import tlafit.eval.Evaluator;
import tlafit.eval.Formula;
import tlafit.eval.State;
import tlafit.eval.Transition;
import tlafit.replay.Transitions;
import tlc2.tool.TLCState;
import tlc2.value.RandomEnumerableValues;

/** What the hunts of one request share: a loaded spec, and the states to start from. */
final class Ground {
  private static final int KEPT_INITIAL_STATES = 5_000;
  private static final int SEEN_INITIAL_STATES = 200_000;

  final Evaluator evaluator;
  final List<String> actions;
  final List<Formula> constraints;
  final List<Formula> guides;
  final List<State> initial = new ArrayList<>();

  /** The steps along the traces. They count only where they follow on from an initial state. */
  final List<Transition> traced = new ArrayList<>();

  private final List<State> tracedStarts = new ArrayList<>();
  private Set<State> wanted = Set.of();
  private int seen;

  Ground(Json request, Dice dice) {
    RandomEnumerableValues.setSeed(request.number("seed"));
    evaluator = Evaluator.load(request, request.text("module"), "TlafitBoth");
    if (!evaluator.brokenAssumptions().isEmpty())
      throw new IllegalStateException("An ASSUME fails.");
    actions = request.texts("actions");
    constraints = request.get("constraints").map(json -> new Formula(evaluator, json));
    guides = request.get("guides").map(json -> new Formula(evaluator, json));
    if (request.has("traces")) {
      Transitions transitions = new Transitions(evaluator, request.get("traces").get("plan"));
      for (String file : request.get("traces").texts("files"))
        transitions.along(file, false, traced::add);
      wanted = transitions.starts;
    }
    try {
      evaluator.tool.getInitStates(state -> sample(state, dice));
    } catch (RuntimeException error) {
      if (seen <= SEEN_INITIAL_STATES) throw error;
    }
    if (seen > KEPT_INITIAL_STATES) initial.addAll(tracedStarts);
  }

  /** Keeps an even sample of the initial states, and stops TLC when it has listed enough. */
  private Object sample(TLCState listed, Dice dice) {
    if (++seen > SEEN_INITIAL_STATES) throw new IllegalStateException("enough");
    int place = dice.below(seen);
    if (place >= KEPT_INITIAL_STATES && wanted.isEmpty()) return null;
    State state = new State(listed.copy(), null);
    if (!wanted.isEmpty() && wanted.remove(state)) tracedStarts.add(state);
    if (seen <= KEPT_INITIAL_STATES) initial.add(state);
    else if (place < KEPT_INITIAL_STATES) initial.set(place, state);
    return null;
  }
}
