package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import tla2sany.semantic.OpDefNode;
import tlafit.eval.Fields;
import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Value;

/**
 * An entry of `before`, `after` or `expect` that a state fails. A side that has no value is null.
 */
record Difference(OpDefNode operator, Value spec, Value trace, boolean isExpectation) {
  static List<Difference> before(Attempt attempt) {
    return of(attempt.explanation.before(), attempt, attempt.state);
  }

  static List<Difference> after(Attempt attempt, State end) {
    List<Difference> differences = of(attempt.explanation.after(), attempt, end);
    for (OpDefNode expectation : attempt.explanation.expect()) {
      Value truth = attempt.valueOrNull(expectation, attempt.state, end);
      if (truth instanceof BoolValue holds && holds.val) continue;
      differences.add(new Difference(expectation, truth, BoolValue.ValTrue, true));
    }
    return differences;
  }

  private static List<Difference> of(
      List<Plan.Comparison> comparisons, Attempt attempt, State state) {
    List<Difference> differences = new ArrayList<>();
    for (Plan.Comparison comparison : comparisons) {
      Value spec = attempt.valueOrNull(comparison.spec(), state, null);
      Value trace = attempt.valueOrNull(comparison.trace(), state, null);
      if (spec == null || !Values.same(spec, trace)) {
        differences.add(new Difference(comparison.spec(), spec, trace, false));
      }
    }
    return differences;
  }

  static List<Fields> json(List<Difference> differences) {
    return differences.stream()
        .filter(difference -> difference.spec != null && difference.trace != null)
        .map(
            one ->
                Fields.of(one.operator)
                    .with("isExpectation", one.isExpectation)
                    .with("spec", Values.whole(one.spec))
                    .with("trace", Values.whole(one.trace)))
        .toList();
  }
}
