package tlafit.conform;

import java.util.ArrayList;
import java.util.List;
import tla2sany.semantic.SemanticNode;
import tlc2.value.impl.Value;

/** A conjunct that failed, and the values that show why. tlafit turns the places into text. */
final class Blame {
  private final SemanticNode node;
  private final List<Fields> values = new ArrayList<>();

  /** The conjunct is `names \in node`. */
  private List<String> names;

  /** The conjunct is the negation of `node`. */
  private boolean negated;

  private Blame(SemanticNode node) {
    this.node = node;
  }

  static Blame at(Term term) {
    return new Blame(term.node());
  }

  /** A quantifier's set lacks `value`, or is empty if that is null. */
  static Blame notIn(Evaluator.Bound bound, Value value) {
    Blame blame = at(bound.setTerm());
    blame.names = bound.names().stream().map(name -> name.getName().toString()).toList();
    if (value != null) blame.show(blame.names.get(0), value);
    return blame.show(bound.setTerm(), bound.set()).showNearest(value, bound.set());
  }

  Blame negated() {
    negated = true;
    return this;
  }

  Blame show(Term operand, Value value) {
    values.add(Fields.of("at", Term.placeOf(operand.node())).with("value", Values.brief(value)));
    return this;
  }

  Blame show(String label, Value value) {
    values.add(Fields.of("label", label).with("value", Values.brief(value)));
    return this;
  }

  Blame showNearest(Value value, Value set) {
    Value nearest = value == null ? null : Values.nearest(value, set);
    return nearest == null ? this : show("the nearest member", nearest);
  }

  Fields json() {
    return Fields.of("at", Term.placeOf(node))
        .with("names", names)
        .with("negated", negated)
        .with("values", values);
  }
}
