package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import tlafit.eval.Evaluator;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/**
 * Evaluates an `expect` or an `until`. To say what a step sent, these compare a growing set before
 * and after it, as in `net' = net \cup Sent` or `net' \ net \subseteq Sent`. TLC would sort or
 * search the whole set for each line. Here the members that both sets share are skipped by
 * identity, and TLC evaluates everything else.
 */
record Expectations(Evaluator evaluator, State state, State next) {
  boolean holds(Term predicate) {
    Term term = evaluator.unwrap(predicate);
    Term meaning = evaluator.expand(term);
    if (meaning != null) return holds(meaning);
    return switch (term.form()) {
      case AND -> term.arguments().stream().allMatch(this::holds);
      case EQUALS -> Values.equal(value(term.argument(0)), value(term.argument(1)));
      case SUBSET_OF -> isSubset(term);
      default -> evaluator.holds(term, state, next);
    };
  }

  private boolean isSubset(Term term) {
    if (!(value(term.argument(0)) instanceof SetEnumValue small)) {
      return evaluator.holds(term, state, next);
    }
    Value large = value(term.argument(1));
    if (canMerge(small, large)) return difference(small, (SetEnumValue) large).isEmpty();
    return Values.members(small).stream().allMatch(large::member);
  }

  private Value value(Term operand) {
    Term term = evaluator.unwrap(operand);
    Term meaning = evaluator.expand(term);
    if (meaning != null) return value(meaning);
    if (term.form() == Term.Form.MINUS) {
      Value whole = value(term.argument(0));
      Value part = value(term.argument(1));
      if (canMerge(whole, part)) {
        return new SetEnumValue(
            difference((SetEnumValue) whole, (SetEnumValue) part).toArray(Value[]::new), true);
      }
    }
    return state.sortedIfGrown(evaluator.value(term, state, next));
  }

  /**
   * Merging pays only for sets of like size. A few members are found faster by TLC's binary search.
   */
  private static boolean canMerge(Value a, Value b) {
    return a instanceof SetEnumValue first
        && b instanceof SetEnumValue second
        && first.isNormalized()
        && second.isNormalized()
        && 2 * first.elems.size() > second.elems.size();
  }

  private static List<Value> difference(SetEnumValue whole, SetEnumValue part) {
    List<Value> rest = new ArrayList<>();
    int inPart = 0;
    for (int inWhole = 0; inWhole < whole.elems.size(); ) {
      Value member = whole.elems.elementAt(inWhole);
      Value other = inPart < part.elems.size() ? part.elems.elementAt(inPart) : null;
      int order = member == other ? 0 : other == null ? -1 : member.compareTo(other);
      if (order < 0) rest.add(member);
      if (order <= 0) inWhole++;
      if (order >= 0) inPart++;
    }
    return rest;
  }
}
