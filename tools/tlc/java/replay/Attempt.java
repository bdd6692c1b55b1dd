package tlafit.conform;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.OpDefNode;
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

  /** The steps of one call that a line stands for: none, one, or with `until` several. */
  record Run(Walk.Call call, List<Walk.Step> steps, State end) {
    Walk.Step last() {
      return steps.get(steps.size() - 1);
    }
  }

  /**
   * An evaluation error, in an operator of the binding or in the spec's action that `call` names.
   */
  record Fault(OpDefNode operator, Walk.Call call, State state, String message) {}

  private static final int MAX_UNTIL_STATES = 1000;

  final Plan.Case explanation;
  final State state;

  /** The line and the choices. */
  final List<Value> arguments;

  final List<Walk.Call> calls = new ArrayList<>();
  final List<Run> accepted = new ArrayList<>();

  /** The runs that `after` or `expect` rejects. */
  final List<Run> rejected = new ArrayList<>();

  /**
   * The calls that were offered and refused. One that the next-state relation does not even offer
   * is left out.
   */
  final List<Walk.Call> refused = new ArrayList<>();

  Stage stage = Stage.WHEN;

  /** A conjunct of `when` that is false whatever is chosen. */
  Term veto;

  /** A step that should have been refused. */
  Run allowed;

  /** The first evaluation error. It does not keep another branch from matching. */
  Fault fault;

  /** Whether the action had a step but never got to its `until`. */
  boolean unfinished;

  /** False where runs joined, so that the steps of one are not the only way to its end. */
  boolean runsAreDistinct = true;

  private final Plan plan;
  private final Evaluator evaluator;
  private OpDefNode evaluating;

  Attempt(Plan plan, Plan.Case explanation, State state, List<Value> arguments) {
    this.plan = plan;
    this.evaluator = plan.evaluator;
    this.explanation = explanation;
    this.state = state;
    this.arguments = arguments;
  }

  /** Makes every attempt that a case offers. `given` is the line, or empty for a silent step. */
  static void forEach(
      Plan plan, Plan.Case explanation, State state, List<Value> given, Consumer<Attempt> use) {
    Attempt first = new Attempt(plan, explanation, state, given);
    if (!explanation.choose().isEmpty() && explanation.when() != null) {
      first.guarded(first::findVeto);
    }
    if (first.veto != null) use.accept(first);
    else choose(plan, explanation, 0, state, given, use);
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

  private static void choose(
      Plan plan,
      Plan.Case explanation,
      int chosen,
      State state,
      List<Value> given,
      Consumer<Attempt> use) {
    Attempt attempt = new Attempt(plan, explanation, state, given);
    if (chosen == explanation.choose().size()) {
      attempt.guarded(attempt::run);
      use.accept(attempt);
      return;
    }
    List<Value> choices = new ArrayList<>();
    attempt.guarded(
        () ->
            choices.addAll(Values.members(attempt.value(explanation.choose().get(chosen), state))));
    if (choices.isEmpty()) use.accept(attempt);
    for (Value choice : choices) {
      List<Value> more = new ArrayList<>(given);
      more.add(choice);
      choose(plan, explanation, chosen + 1, state, more, use);
    }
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
  void act() {
    List<Run> runs = new ArrayList<>();
    if (explanation.action() == null) {
      stage = Stage.UNCHANGED;
      runs.add(new Run(null, List.of(), state));
    } else {
      stage = Stage.ACTION;
      collectCalls(term(explanation.action()), calls);
      for (Walk.Call call : calls) {
        if (explanation.until() != null) repeat(call, runs);
        else {
          for (Walk.Step step : stepsOf(call, state)) {
            runs.add(new Run(call, List.of(step), step.to()));
          }
        }
      }
      if (!runs.isEmpty()) stage = Stage.AFTER;
    }
    for (Run run : runs) (endsWell(run.end) ? accepted : rejected).add(run);
  }

  private List<Walk.Step> stepsOf(Walk.Call call, State from) {
    Walk walk = Walk.quick(plan, from, call);
    if (fault == null) {
      walk.firstError().ifPresent(stop -> fault = new Fault(null, call, from, stop.error()));
    }
    return walk.steps;
  }

  private void repeat(Walk.Call call, List<Run> finished) {
    Set<State> seen = new HashSet<>();
    Deque<Run> open = new ArrayDeque<>(List.of(new Run(call, List.of(), state)));
    while (!open.isEmpty()) {
      Run run = open.remove();
      for (Walk.Step step : stepsOf(call, run.end)) {
        List<Walk.Step> steps = new ArrayList<>(run.steps);
        steps.add(step);
        Run longer = new Run(call, steps, step.to());
        unfinished = true;
        if (holds(explanation.until(), step.to())) finished.add(longer);
        else if (seen.add(step.to())) open.add(longer);
        else runsAreDistinct = false;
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
      if (walk.wasOffered) refused.add(call);
      for (Walk.Step step : walk.steps) {
        if (!step.to().changedSince(state)) continue;
        allowed = new Run(call, List.of(step), step.to());
        fault = null;
        return false;
      }
      if (walk.firstError().isPresent()) {
        fault = new Fault(null, call, state, walk.firstError().get().error());
        return false;
      }
    }
    return true;
  }

  /**
   * The calls that an `action` or a `refuses` offers, which tlafit has checked to be a choice among
   * calls.
   */
  private void collectCalls(Term choice, List<Walk.Call> found) {
    Term term = evaluator.unwrap(choice);
    switch (term.form()) {
      case OR -> term.arguments().forEach(disjunct -> collectCalls(disjunct, found));
      case EXISTS -> evaluator.forEachBinding(term, state, null, body -> collectCalls(body, found));
      case IF, CASE ->
          collectCalls(
              Structure.branchesOf(term).get(evaluator.branchTaken(term, state, null)), found);
      default -> {
        List<Value> values = new ArrayList<>();
        for (Term argument : term.arguments()) values.add(evaluator.value(argument, state));
        found.add(new Walk.Call(term.name(), values));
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
    try {
      return evaluator.value(term(operator), in, next);
    } catch (RuntimeException | StackOverflowError unevaluable) {
      return null;
    }
  }

  private boolean holds(OpDefNode operator, State next) {
    Term predicate = term(operator);
    return next == null
        ? evaluator.holds(predicate, state, null)
        : new Expectations(evaluator, state, next).holds(predicate);
  }

  /** Runs a part of the attempt, and keeps an evaluation error as its fault. */
  void guarded(Runnable part) {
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
