package tlafit.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.OpDefNode;
import tlafit.eval.Evaluator;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.Value;

/**
 * One try at explaining a line: one case, with one value for each of its choices, from one state.
 */
final class Attempt {
  /** How far an attempt came. Of those that fail, the one that came furthest is reported. */
  enum Stage {
    WHEN,
    BEFORE,
    UNCHANGED,
    ACTION,
    AFTER,
    REFUSES,
    MATCHED
  }

  /**
   * The steps of one call that a line stands for: none, one, or with `until` several. `before` has
   * every run that ends where the `last` step begins, so runs can join and go round in circles.
   */
  record Run(Walk.Call call, Walk.Step last, List<Run> before, State end) {
    List<Walk.Step> steps() {
      if (before.isEmpty()) return last == null ? List.of() : List.of(last);
      List<Run> runs = new ArrayList<>(List.of(this));
      Set<State> seen = new HashSet<>();
      for (int i = 0; i < runs.size(); i++) {
        Run run = runs.get(i);
        if (!run.before.isEmpty() && seen.add(run.last.from())) runs.addAll(run.before);
      }
      return runs.stream().map(Run::last).toList();
    }
  }

  /**
   * An evaluation error, in an operator of the binding or in the spec's action that `call` names.
   */
  record Fault(OpDefNode operator, Walk.Call call, State state, String message) {}

  private static final int MAX_UNTIL_STATES = 1000;

  final Plan.Case explanation;
  final Candidate from;
  final State state;

  /** The line and the choices. */
  final List<Value> arguments;

  final List<Walk.Call> calls = new ArrayList<>();
  final List<Run> accepted = new ArrayList<>();

  /** The runs that `after` or `expect` rejects. */
  final List<Run> rejected = new ArrayList<>();

  /** The walks that found no step for a call of `refuses`. */
  final List<Walk> refused = new ArrayList<>();

  Stage stage = Stage.WHEN;

  /** A conjunct of `when` that is false whatever is chosen. */
  Term veto;

  /** A step that should have been refused. */
  Run allowed;

  /** The first evaluation error. It does not keep another branch from matching. */
  Fault fault;

  /** Whether the action had a step but never got to its `until`. */
  boolean unfinished;

  final Evaluator evaluator;
  final Plan plan;
  private OpDefNode evaluating;

  private Attempt(Plan plan, Plan.Case explanation, Candidate from, List<Value> arguments) {
    this.plan = plan;
    this.evaluator = plan.evaluator;
    this.explanation = explanation;
    this.from = from;
    this.state = from.state();
    this.arguments = arguments;
  }

  /** Makes every attempt that a case offers. `given` is the line, or empty for a silent step. */
  static void forEach(
      Plan plan, Plan.Case explanation, Candidate from, List<Value> given, Consumer<Attempt> use) {
    Attempt first = new Attempt(plan, explanation, from, given);
    if (!explanation.choose().isEmpty() && explanation.when() != null) {
      first.guarded(first::findVeto);
    }
    if (first.veto != null) use.accept(first);
    else first.choose(explanation.choose(), use);
  }

  /**
   * The first conjuncts of `when` often test the line alone, and then spare a search through all
   * the choices.
   */
  private void findVeto() {
    List<FormalParamNode> parameters = List.of(explanation.when().getParams());
    List<FormalParamNode> choices = parameters.subList(arguments.size(), parameters.size());
    for (Term conjunct : term(explanation.when()).conjuncts()) {
      if (!Collections.disjoint(((LevelNode) conjunct.node()).getAllParams(), choices)) return;
      if (evaluator.holds(conjunct, state, null)) continue;
      veto = conjunct;
      return;
    }
  }

  private void choose(List<OpDefNode> sets, Consumer<Attempt> use) {
    List<Value> choices = new ArrayList<>();
    if (sets.isEmpty()) guarded(this::run);
    else guarded(() -> choices.addAll(Values.members(value(sets.get(0), state))));
    if (choices.isEmpty()) use.accept(this);
    for (Value choice : choices) {
      List<Value> more = new ArrayList<>(arguments);
      more.add(choice);
      new Attempt(plan, explanation, from, more).choose(sets.subList(1, sets.size()), use);
    }
  }

  /** The same case and choices from another state, taken as far as the action. */
  Attempt actedFrom(Candidate other) {
    Attempt attempt = new Attempt(plan, explanation, other, arguments);
    attempt.guarded(attempt::act);
    return attempt;
  }

  boolean matched() {
    return stage == Stage.MATCHED;
  }

  private void run() {
    if (explanation.when() != null && !holds(explanation.when(), null)) return;
    stage = Stage.BEFORE;
    if (!explanation.before().stream().allMatch(comparison -> agrees(comparison, state))) return;
    act();
    if (accepted.isEmpty()) return;
    stage = Stage.REFUSES;
    if (refuses()) stage = Stage.MATCHED;
  }

  /** Takes the action, if there is one, and sorts its runs into the accepted and the rejected. */
  private void act() {
    List<Run> runs = new ArrayList<>();
    if (explanation.action() == null) {
      stage = Stage.UNCHANGED;
      runs.add(new Run(null, null, List.of(), state));
    } else {
      stage = Stage.ACTION;
      collectCalls(term(explanation.action()), calls);
      for (Walk.Call call : calls) take(call, runs);
      if (!runs.isEmpty()) stage = Stage.AFTER;
    }
    for (Run run : runs) (endsWell(run.end) ? accepted : rejected).add(run);
  }

  /** Takes a call's steps, and with `until` goes on from each at which that is false. */
  private void take(Walk.Call call, List<Run> finished) {
    Map<State, List<Run>> seen = new HashMap<>();
    Deque<List<Run>> open = new ArrayDeque<>(List.of(List.of()));
    while (!open.isEmpty()) {
      List<Run> before = open.remove();
      State origin = before.isEmpty() ? state : before.get(0).end;
      Walk walk = Walk.quick(plan, origin, call);
      if (fault == null) fault = faultOf(walk, origin);
      for (Walk.Step step : walk.steps) {
        Run run = new Run(call, step, before, step.to());
        unfinished = true;
        if (explanation.until() == null || holds(explanation.until(), run.end)) finished.add(run);
        else {
          List<Run> arrivals = seen.computeIfAbsent(run.end, end -> new ArrayList<>());
          if (arrivals.isEmpty()) open.add(arrivals);
          arrivals.add(run);
        }
      }
      if (seen.size() > MAX_UNTIL_STATES) {
        throw new IllegalStateException(
            "The action went through " + MAX_UNTIL_STATES + " states without an end.");
      }
    }
  }

  private boolean endsWell(State end) {
    try {
      for (Plan.Comparison comparison : explanation.after()) {
        if (!agrees(comparison, end)) return false;
      }
      for (OpDefNode expectation : explanation.expect()) {
        if (!holds(expectation, end)) return false;
      }
      return true;
    } catch (RuntimeException | StackOverflowError error) {
      fail(error);
      return false;
    }
  }

  private boolean refuses() {
    List<Walk.Call> rivals = new ArrayList<>();
    for (OpDefNode operator : explanation.refuses()) collectCalls(term(operator), rivals);
    for (Walk.Call call : rivals) {
      Walk walk = Walk.quick(plan, state, call);
      refused.add(walk);
      for (Walk.Step step : walk.steps) {
        if (!step.to().changedSince(state)) continue;
        allowed = new Run(call, step, List.of(), step.to());
        fault = null;
        return false;
      }
      if (walk.firstError().isPresent()) {
        fault = faultOf(walk, state);
        return false;
      }
    }
    return true;
  }

  private static Fault faultOf(Walk walk, State in) {
    return walk.firstError().map(stop -> new Fault(null, walk.call, in, stop.error())).orElse(null);
  }

  /**
   * The calls that an `action` or a `refuses` offers, which tlafit has checked to be a choice among
   * calls.
   */
  private void collectCalls(Term choice, List<Walk.Call> found) {
    Term term = evaluator.unwrap(choice);
    switch (term.form()) {
      case OR -> term.arguments().forEach(disjunct -> collectCalls(disjunct, found));
      case EXISTS ->
          evaluator.bodiesOf(term, state, null).forEach(body -> collectCalls(body, found));
      case IF, CASE ->
          collectCalls(term.branches().get(evaluator.branchTaken(term, state, null)), found);
      default -> {
        List<Value> values = new ArrayList<>();
        for (Term argument : term.arguments()) values.add(evaluator.argument(argument, state));
        found.add(new Walk.Call(term.name(), values, term));
      }
    }
  }

  private boolean agrees(Plan.Comparison comparison, State in) {
    Value recorded = value(comparison.trace(), in);
    return value(comparison.spec(), in).equals(recorded);
  }

  Term term(OpDefNode operator) {
    evaluating = operator;
    return evaluator.call(operator, arguments);
  }

  private Value value(OpDefNode operator, State in) {
    return evaluator.value(term(operator), in);
  }

  Value valueOrNull(OpDefNode operator, State in, State next) {
    return evaluator.valueOrNull(term(operator), in, next);
  }

  private boolean holds(OpDefNode operator, State next) {
    Term predicate = term(operator);
    return next == null
        ? evaluator.holds(predicate, state, null)
        : new Expectations(evaluator, state, next).holds(predicate);
  }

  /** Runs a part of the attempt, and keeps an evaluation error as its fault. */
  private void guarded(Runnable part) {
    try {
      part.run();
    } catch (RuntimeException | StackOverflowError error) {
      fail(error);
    }
  }

  private void fail(Throwable error) {
    if (fault == null) fault = new Fault(evaluating, null, state, Evaluator.messageOf(error));
  }
}
