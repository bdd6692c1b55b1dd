package tlafit.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.Fields;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;

/** Says why an attempt does not explain its line. */
record Diagnosis(Attempt attempt) {
  private static final int MAX_ALTERNATIVES = 4;

  /**
   * Deep walks are slow, and attempts that stop at the same stage mostly stop for the same reason.
   */
  private static final int MAX_DEEP_ATTEMPTS = 50;

  private static final int MAX_MESSAGE_LENGTH = 4000;

  /**
   * The attempts that got furthest. An error past `when` comes first, since it may hide a match.
   */
  static List<Attempt> furthest(List<Attempt> attempts) {
    int best = attempts.stream().mapToInt(Diagnosis::rankOf).max().orElse(0);
    return attempts.stream().filter(attempt -> rankOf(attempt) == best).toList();
  }

  private static int rankOf(Attempt attempt) {
    int stage = 2 * attempt.stage.ordinal();
    if (attempt.fault == null) return stage;
    return attempt.stage == Attempt.Stage.WHEN
        ? stage + 1
        : stage + 2 * Attempt.Stage.MATCHED.ordinal();
  }

  /** What is wrong with the closest of attempts that got equally far. */
  static Fields ofClosest(List<Attempt> furthest) {
    int limit = furthest.get(0).stage == Attempt.Stage.WHEN ? furthest.size() : MAX_DEEP_ATTEMPTS;
    TreeMap<Integer, Attempt> byCloseness = new TreeMap<>();
    for (Attempt one : furthest.subList(0, Math.min(limit, furthest.size()))) {
      byCloseness.putIfAbsent(furthest.size() == 1 ? 0 : new Diagnosis(one).closeness(), one);
    }
    Attempt closest = byCloseness.lastEntry().getValue();
    Fields description = new Diagnosis(closest).describe();
    if (!closest.calls.isEmpty()) description.putIfAbsent("call", closest.calls.get(0).toString());
    return description.with("case", closest.explanation.id()).with("stage", closest.stage.name());
  }

  /** How close the attempt came within its stage. */
  private int closeness() {
    if (attempt.fault != null) return 0;
    return switch (attempt.stage) {
      case WHEN -> hasNoChoice() ? 1 : whenMiss().closeness() + chosen();
      case BEFORE -> -Difference.before(attempt).size();
      case ACTION -> stops().stream().mapToInt(Walk.Stop::progress).max().orElse(0);
      case UNCHANGED, AFTER -> -Difference.after(attempt, closestRun().end()).size();
      case REFUSES, MATCHED -> 0;
    };
  }

  private Fields describe() {
    if (attempt.fault != null) return error();
    return switch (attempt.stage) {
      case WHEN -> notApplicable();
      case BEFORE -> wrongPrestate();
      case ACTION -> disabled();
      case UNCHANGED, AFTER -> wrongEffect();
      case REFUSES, MATCHED -> tooPermissive();
    };
  }

  private int chosen() {
    return attempt.arguments.size() - 1;
  }

  private boolean hasNoChoice() {
    return chosen() < attempt.explanation.choose().size() && attempt.veto == null;
  }

  private Explainer.Miss whenMiss() {
    Term when = attempt.veto != null ? attempt.veto : attempt.term(attempt.explanation.when());
    return explainer(null).miss(when);
  }

  private Fields notApplicable() {
    if (hasNoChoice()) return Fields.of(attempt.explanation.choose().get(chosen()));
    OpDefNode when = attempt.explanation.when();
    Blame blame = whenMiss().blame().get();
    for (int i = 1; i <= chosen(); i++) {
      blame.show("the nearest " + when.getParams()[i].getName(), attempt.arguments.get(i));
    }
    return Fields.of(when).with("blame", blame.json());
  }

  private Fields wrongPrestate() {
    return Fields.of("diffs", Difference.json(Difference.before(attempt)));
  }

  /** Where the action's branches ended, the furthest first. None if only `until` is to blame. */
  private List<Walk.Stop> stops() {
    return attempt.calls.stream()
        .filter(call -> !attempt.unfinished)
        .flatMap(call -> Walk.deep(attempt.plan, attempt.state, call, Set.of()).stops.stream())
        .sorted(Comparator.comparingInt(stop -> -stop.progress()))
        .toList();
  }

  private Fields disabled() {
    if (attempt.unfinished) return Fields.of(attempt.explanation.until());
    Set<SemanticNode> seen = new HashSet<>();
    List<Walk.Stop> stops = stops().stream().filter(stop -> seen.add(stop.node())).toList();
    if (stops.isEmpty()) return Fields.of(attempt.explanation.action());
    Stream<Walk.Stop> others = stops.stream().skip(1).limit(MAX_ALTERNATIVES);
    return stops.get(0).json().with("alternatives", others.map(Walk.Stop::json).toList());
  }

  private Attempt.Run closestRun() {
    return Collections.min(
        attempt.rejected,
        Comparator.comparingInt(run -> Difference.after(attempt, run.end()).size()));
  }

  private Fields wrongEffect() {
    Attempt.Run run = closestRun();
    for (Difference one : Difference.after(attempt, run.end())) {
      if (!one.isExpectation()) continue;
      Blame blame = explainer(run.end()).whyFalse(attempt.term(one.operator()));
      return ending(run).withAll(Fields.of(one.operator())).with("blame", blame.json());
    }
    return ending(run);
  }

  /** How a run's end differs from the line, and the conjuncts that led there. */
  Fields ending(Attempt.Run run) {
    Fields diffs = Fields.of("diffs", Difference.json(Difference.after(attempt, run.end())));
    if (run.call() == null) return diffs;
    Stream<Term> effects = inDetail(run).effects().stream();
    return diffs
        .withAll(stepOf(run))
        .with("effects", effects.map(effect -> Term.placeOf(effect.node())).toList());
  }

  private static Fields stepOf(Attempt.Run run) {
    return Fields.of("call", run.call().toString()).with("leaf", run.last().leaf());
  }

  /** A run's last step as a deep walk sees it, conjunct by conjunct. */
  private Walk.Step inDetail(Attempt.Run run) {
    Walk.Step step = run.last();
    return Walk.deep(attempt.plan, step.from(), run.call(), Set.of()).steps.stream()
        .filter(other -> other.leaf().equals(step.leaf()) && !other.to().changedSince(step.to()))
        .findFirst()
        .orElse(step);
  }

  private Fields tooPermissive() {
    Attempt.Run run = attempt.allowed;
    List<Fields> changes = new ArrayList<>();
    for (int variable : run.end().variablesThatDifferFrom(attempt.state)) {
      changes.add(
          Fields.of("expression", State.nameOf(variable))
              .with("spec", Values.whole(run.end().get(variable)))
              .with("trace", Values.whole(attempt.state.get(variable))));
    }
    Stream<Blame> guards = inDetail(run).guards().stream().map(explainer(null)::operands);
    return stepOf(run).with("guards", guards.map(Blame::json).toList()).with("changes", changes);
  }

  Fields error() {
    Attempt.Fault fault = attempt.fault;
    Fields error = Fields.of("error", Values.clip(fault.message(), MAX_MESSAGE_LENGTH));
    if (fault.call() != null) {
      Walk walk = Walk.deep(attempt.plan, fault.state(), fault.call(), Set.of());
      walk.firstError().ifPresent(stop -> error.putAll(stop.json()));
      return error.with("call", fault.call().toString());
    }
    error.putAll(Fields.of(fault.operator()));
    if (attempt.stage == Attempt.Stage.BEFORE) return error.withAll(wrongPrestate());
    return attempt.rejected.isEmpty() ? error : error.withAll(ending(closestRun()));
  }

  private Explainer explainer(State next) {
    return new Explainer(attempt.evaluator, attempt.state, next);
  }
}
