package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import tla2sany.semantic.ASTConstants;
import tlafit.eval.Evaluator;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;
import tlc2.value.impl.ValueExcept;

/**
 * Writes the values that a line recorded into a state, as far as the compared expressions say where
 * they belong.
 */
final class Correction {
  private static final int MAX_DEPTH = 20;

  /** A variable, or a part of one. */
  private record Place(int variable, List<Value> path) {
    Place inner(Value step) {
      List<Value> longer = new ArrayList<>(path);
      longer.add(step);
      return new Place(variable, longer);
    }
  }

  private final Evaluator evaluator;
  private State state;

  private Correction(Evaluator evaluator, State state) {
    this.evaluator = evaluator;
    this.state = state;
  }

  /** The very same state if nothing could be written. */
  static State of(State state, List<Difference> differences, Attempt attempt) {
    Correction correction = new Correction(attempt.evaluator, state);
    for (Difference one : differences) {
      if (one.isExpectation() || one.spec() == null || one.trace() == null) continue;
      try {
        correction.correct(attempt.term(one.operator()), one.spec(), one.trace());
      } catch (RuntimeException doesNotFit) {
        // The recorded value cannot stand there, so the spec's stays.
      }
    }
    if (differences.stream().anyMatch(Difference::isExpectation)) correction.meet(attempt);
    return correction.state;
  }

  /**
   * An `expect` says in one of many ways what a step sent. So each value that it mentions is tried
   * as an addition to what it primes, and then in place of that.
   */
  private void meet(Attempt attempt) {
    List<Place> places = new ArrayList<>();
    List<Value> offers = new ArrayList<>();
    for (var one : attempt.explanation.expect()) {
      collectOffers(attempt.term(one), attempt.state, places, offers, 0);
    }
    for (Place place : places.stream().distinct().toList()) {
      Value before = Values.select(attempt.state.get(place.variable), place.path);
      for (Value offer : offers) {
        attemptWrite(attempt, place, () -> union(before, Values.members(offer)));
        attemptWrite(attempt, place, () -> union(before, List.of(offer)));
      }
      for (Value offer : offers) attemptWrite(attempt, place, () -> offer);
    }
  }

  /** Keeps the value only if fewer entries of the case are then false. */
  private void attemptWrite(Attempt attempt, Place place, Supplier<Value> value) {
    State earlier = state;
    int wrong = Difference.after(attempt, earlier).size();
    if (wrong == 0) return;
    try {
      write(place, Values.select(state.get(place.variable), place.path), value.get());
      if (Difference.after(attempt, state).size() < wrong) return;
    } catch (RuntimeException doesNotFit) {
      // It is no value for that place.
    }
    state = earlier;
  }

  private static Value union(Value set, List<Value> more) {
    List<Value> members = Values.members(set);
    members.addAll(more);
    return new SetEnumValue(members.toArray(Value[]::new), false).normalize();
  }

  private void collectOffers(
      Term given, State before, List<Place> places, List<Value> offers, int depth) {
    Term term = evaluator.unwrap(given);
    if (term.node() == null || depth > MAX_DEPTH) return;
    try {
      if (!evaluator.acts(term)) offers.add(evaluator.value(term, before));
      else if (placeOf(term) != null) places.add(placeOf(term));
      else {
        Term meaning = evaluator.expand(term);
        for (Term part : meaning == null ? term.arguments() : List.of(meaning)) {
          collectOffers(part, before, places, offers, depth + 1);
        }
      }
    } catch (RuntimeException underQuantifier) {
      // It has no value by itself.
    }
  }

  private void correct(Term key, Value spec, Value recorded) {
    Place place = placeOf(key);
    if (place != null) {
      write(place, spec, recorded);
      return;
    }
    List<Place> sources = new ArrayList<>();
    collectPlaces(key, sources, 0);
    for (Place source : sources) writeFields(source, spec, recorded);
  }

  /**
   * For a key such as `View(node[n])`: a field that the view passes on under its own name can be
   * written back.
   */
  private void writeFields(Place source, Value spec, Value recorded) {
    if (!(recorded.toFcnRcd() instanceof FcnRcdValue fields)) return;
    for (Value field : Values.members(fields.getDomain())) {
      Value shown = Values.select(spec, field);
      Value held = Values.select(state.get(source.variable), source.inner(field).path);
      Value wanted = fields.select(field);
      if (shown == null || held == null || Values.same(shown, wanted)) continue;
      if (Values.same(held, shown)) write(source.inner(field), shown, wanted);
      else writeFields(source.inner(field), shown, wanted);
    }
  }

  private void write(Place place, Value old, Value value) {
    // This throws for a value of another type, which would make every later use of the variable an
    // error.
    if (old.equals(value)) return;
    ValueExcept change = new ValueExcept(place.path.toArray(Value[]::new), value);
    state =
        state.with(
            place.variable,
            place.path.isEmpty() ? value : state.get(place.variable).takeExcept(change));
  }

  private Place placeOf(Term key) {
    Term term = evaluator.unwrap(key);
    if (term.form() == Term.Form.PRIME) return placeOf(term.argument(0));
    if (term.form() == Term.Form.SELECT) {
      Place outer = placeOf(term.argument(0));
      return outer == null ? null : outer.inner(evaluator.value(term.argument(1), state));
    }
    Term meaning = evaluator.expand(term);
    if (meaning != null) return placeOf(meaning);
    boolean isVariable =
        term.form() == Term.Form.NAME
            && term.application().getOperator().getKind() == ASTConstants.VariableDeclKind;
    return isVariable
        ? new Place(State.indexOf(term.application().getOperator().getName().toString()), List.of())
        : null;
  }

  /** The places that are passed to a view, or that its definition passes to another. */
  private void collectPlaces(Term key, List<Place> places, int depth) {
    Term term = evaluator.unwrap(key);
    Term meaning = evaluator.expand(term);
    if (meaning == null || depth > MAX_DEPTH) return;
    for (Term argument : term.arguments()) {
      Place place = placeOf(argument);
      if (place != null) places.add(place);
    }
    collectPlaces(meaning, places, depth + 1);
  }
}
