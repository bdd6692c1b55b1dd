package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.Value;

/** A conjunct that failed, and the values that show why. tlafit turns the places into text. */
record Blame(Fields json, List<Fields> values) {
  static Blame at(Term term) {
    List<Fields> values = new ArrayList<>();
    return new Blame(Fields.of("at", Term.placeOf(term.node())).with("values", values), values);
  }

  /** A quantifier's set lacks `value`, or is empty if that is null. */
  static Blame notIn(Evaluator.Bound bound, Value value) {
    Blame blame = at(bound.setTerm());
    List<String> names = bound.names().stream().map(name -> name.getName().toString()).toList();
    blame.json.put("names", names);
    if (value != null) blame.show(names.get(0), value);
    return blame.show(bound.setTerm(), bound.set()).showNearest(value, bound.set());
  }

  Blame negated() {
    json.put("negated", true);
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
}
