package tlafit.conform;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;

/** Says why a line has no explanation, from the failed attempt that came closest. */
final class Diagnosis {
  private static final int MAX_ALTERNATIVES = 4;

  /**
   * Deep walks are slow, and attempts that stop at the same stage mostly stop for the same reason.
   */
  private static final int MAX_DEEP_ATTEMPTS = 50;

  private static final int MAX_MESSAGE_LENGTH = 4000;

  /**
   * How close an attempt came within its stage, and its description, which is made only for the
   * closest.
   */
  private record Finding(Attempt attempt, int closeness, Supplier<Fields> description) {}

  private final Plan plan;

  Diagnosis(Plan plan) {
    this.plan = plan;
  }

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
  Fields describe(List<Attempt> furthest) {
    int limit = furthest.get(0).stage == Attempt.Stage.WHEN ? furthest.size() : MAX_DEEP_ATTEMPTS;
    Finding closest =
        furthest.stream()
            .limit(limit)
            .map(this::examine)
            .reduce((best, finding) -> finding.closeness > best.closeness ? finding : best)
            .orElseThrow();
    Attempt attempt = closest.attempt;
    Fields description = closest.description.get();
    description.put("case", attempt.explanation.id());
    description.put("stage", attempt.stage.name());
    if (!attempt.calls.isEmpty()) description.putIfAbsent("call", attempt.calls.get(0).toString());
    return description;
  }

  private Finding examine(Attempt attempt) {
    if (attempt.fault != null) return new Finding(attempt, 0, () -> error(attempt));
    return switch (attempt.stage) {
      case WHEN -> notApplicable(attempt);
      case BEFORE -> {
        List<Difference> differences = Difference.before(attempt);
        yield new Finding(
            attempt, -differences.size(), () -> Fields.of("diffs", Difference.json(differences)));
      }
      case ACTION -> disabled(attempt);
      case UNCHANGED, AFTER -> wrongEffect(attempt);
      case REFUSES, MATCHED -> new Finding(attempt, 0, () -> tooPermissive(attempt));
    };
  }

  private Finding notApplicable(Attempt attempt) {
    List<OpDefNode> choose = attempt.explanation.choose();
    int chosen = attempt.arguments.size() - 1;
    if (chosen < choose.size() && attempt.veto == null) {
      return new Finding(attempt, 1, () -> Fields.of("operator", nameOf(choose.get(chosen))));
    }
    OpDefNode when = attempt.explanation.when();
    Explainer.Miss miss =
        new Explainer(plan.evaluator, attempt.state, null)
            .miss(attempt.veto != null ? attempt.veto : attempt.term(when));
    return new Finding(
        attempt,
        miss.closeness() + chosen,
        () -> {
          Blame blame = miss.blame().get();
          for (int i = 1; i <= chosen; i++) {
            blame.show("the nearest " + when.getParams()[i].getName(), attempt.arguments.get(i));
          }
          return Fields.of("operator", nameOf(when)).with("blame", blame.json());
        });
  }

  private Finding disabled(Attempt attempt) {
    if (attempt.unfinished) {
      return new Finding(
          attempt, 0, () -> Fields.of("operator", nameOf(attempt.explanation.until())));
    }
    List<Map.Entry<Walk.Call, Walk.Stop>> stops = new ArrayList<>();
    for (Walk.Call call : attempt.calls) {
      for (Walk.Stop stop : Walk.deep(plan, attempt.state, call, Set.of()).stops) {
        stops.add(Map.entry(call, stop));
      }
    }
    if (stops.isEmpty()) {
      return new Finding(
          attempt, 0, () -> Fields.of("operator", nameOf(attempt.explanation.action())));
    }
    stops.sort(Comparator.comparingInt(stop -> -stop.getValue().progress()));
    return new Finding(
        attempt,
        stops.get(0).getValue().progress(),
        () -> {
          Set<SemanticNode> seen = new HashSet<>();
          List<Fields> all =
              stops.stream()
                  .map(Map.Entry::getValue)
                  .filter(stop -> seen.add(stop.node()))
                  .limit(1 + MAX_ALTERNATIVES)
                  .map(Diagnosis::json)
                  .toList();
          Fields description = all.get(0);
          description.put("call", stops.get(0).getKey().toString());
          description.put("alternatives", all.subList(1, all.size()));
          return description;
        });
  }

  private static Fields json(Walk.Stop stop) {
    return Fields.of("leaf", stop.leaf()).with("blame", stop.blame().get().json());
  }

  private Finding wrongEffect(Attempt attempt) {
    Attempt.Run run = Difference.closestRun(attempt, attempt.rejected);
    List<Difference> differences = Difference.after(attempt, run.end());
    return new Finding(
        attempt,
        -differences.size(),
        () -> {
          Fields description = describe(run);
          description.put("diffs", Difference.json(differences));
          differences.stream()
              .filter(Difference::isExpectation)
              .findFirst()
              .ifPresent(
                  expectation -> {
                    Explainer explainer = new Explainer(plan.evaluator, attempt.state, run.end());
                    description.put("operator", nameOf(expectation.operator()));
                    description.put(
                        "blame", explainer.whyFalse(attempt.term(expectation.operator())).json());
                  });
          return description;
        });
  }

  Fields describe(Attempt.Run run) {
    if (run.call() == null) return new Fields();
    List<String> effects =
        Walk.inDetail(plan, run.call(), run.last()).effects().stream()
            .map(effect -> Term.placeOf(effect.node()))
            .toList();
    return Fields.of("call", run.call().toString())
        .with("leaf", run.last().leaf())
        .with("effects", effects);
  }

  private Fields tooPermissive(Attempt attempt) {
    Attempt.Run run = attempt.allowed;
    State end = run.end();
    Explainer explainer = new Explainer(plan.evaluator, attempt.state, null);
    Fields description = Fields.of("call", run.call().toString()).with("leaf", run.last().leaf());
    List<Term> guards = Walk.inDetail(plan, run.call(), run.last()).guards();
    description.put(
        "guards", guards.stream().map(guard -> explainer.operands(guard).json()).toList());
    description.put(
        "changes",
        end.variablesThatDifferFrom(attempt.state).stream()
            .map(
                i ->
                    Fields.of("variable", State.nameOf(i))
                        .with("spec", Values.whole(end.get(i)))
                        .with("trace", Values.whole(attempt.state.get(i))))
            .toList());
    return description;
  }

  Fields error(Attempt attempt) {
    Attempt.Fault fault = attempt.fault;
    Fields description = Fields.of("error", Values.clip(fault.message(), MAX_MESSAGE_LENGTH));
    if (fault.call() != null) {
      description.put("call", fault.call().toString());
      Walk.deep(plan, fault.state(), fault.call(), Set.of())
          .firstError()
          .ifPresent(stop -> description.putAll(json(stop)));
      return description;
    }
    description.put("operator", nameOf(fault.operator()));
    if (attempt.stage == Attempt.Stage.BEFORE) {
      description.put("diffs", Difference.json(Difference.before(attempt)));
    } else if (!attempt.rejected.isEmpty()) {
      Attempt.Run run = Difference.closestRun(attempt, attempt.rejected);
      description.putAll(describe(run));
      description.put("diffs", Difference.json(Difference.after(attempt, run.end())));
    }
    return description;
  }

  static String nameOf(OpDefNode operator) {
    return operator.getName().toString();
  }
}
