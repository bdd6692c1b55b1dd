package tlafit.replay;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.SymbolNode;
import tlafit.eval.Evaluator;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;

/**
 * What the next-state relation shows whatever the state: where an operator is called, with which
 * quantified names, and which branches are meant for which arguments.
 */
final class Structure {
  /** A place in a call's arguments. */
  record Slot(int argument, List<Value> path) {
    /** Null where the argument has no such part. */
    Value in(List<Value> arguments) {
      return Values.select(arguments.get(argument), path);
    }
  }

  private final Evaluator evaluator;
  private final Term.Memo<Set<String>> calls = new Term.Memo<>();
  private final Map<String, Term.Memo<Set<Slot>>> slots = new HashMap<>();

  Structure(Evaluator evaluator) {
    this.evaluator = evaluator;
  }

  /** The terms that an action is put together from. */
  private List<Term> partsOf(Term term) {
    return switch (term.form()) {
      case AND, OR, EXISTS -> term.arguments();
      case IF, CASE -> term.branches();
      default -> Stream.ofNullable(evaluator.expand(term)).toList();
    };
  }

  boolean reaches(Term term, String target) {
    return callsUnder(term).contains(target);
  }

  private Set<String> callsUnder(Term given) {
    Set<String> known = calls.of(given).get(given.node());
    if (known != null) return known;
    Set<String> found = new HashSet<>();
    calls.of(given).put(given.node(), found);
    Term term = evaluator.unwrap(given);
    if (!evaluator.acts(term)) return found;
    if (evaluator.calleeOf(term) != null) found.add(term.name());
    for (Term part : partsOf(term)) found.addAll(callsUnder(part));
    return found;
  }

  /**
   * The places that a quantified name has in the calls of `target` under `body`, or none unless it
   * has one in each. The name can then only be what the binding gives there, and a test of
   * membership replaces the search through its set.
   */
  Set<Slot> slotsOf(SymbolNode name, Term body, String target) {
    return slots
        .computeIfAbsent(target, key -> new Term.Memo<>())
        .of(body)
        .computeIfAbsent(
            name,
            key -> {
              Set<Slot> found = new LinkedHashSet<>();
              return collect(name, body, target, found) ? found : Set.of();
            });
  }

  private boolean collect(SymbolNode name, Term given, String target, Set<Slot> found) {
    if (!reaches(given, target)) return true;
    Term term = evaluator.unwrap(given);
    if (evaluator.calleeOf(term) == null || !term.name().equals(target)) {
      return !evaluator.isRecursive(term)
          && partsOf(term).stream().allMatch(part -> collect(name, part, target, found));
    }
    List<Term> arguments = term.allArguments();
    for (int i = 0; i < arguments.size(); i++) {
      List<Value> path = pathTo(name, arguments.get(i));
      if (path == null) continue;
      found.add(new Slot(i, path));
      return true;
    }
    return false;
  }

  /** Where a name stands in nested tuples and records, or null. */
  private List<Value> pathTo(SymbolNode name, Term term) {
    if (term.form() == Term.Form.NAME) {
      if (term.application().getOperator() == name) return new ArrayList<>();
      Term meaning = evaluator.isRecursive(term) ? null : evaluator.expand(term);
      return meaning == null ? null : pathTo(name, meaning);
    }
    boolean isRecord = term.form() == Term.Form.RECORD;
    if (!isRecord && term.form() != Term.Form.TUPLE) return null;
    List<Term> parts = term.arguments();
    for (int i = 0; i < parts.size(); i++) {
      Term part = parts.get(i);
      List<Value> path = pathTo(name, isRecord ? part.argument(1) : part);
      if (path == null) continue;
      path.add(0, isRecord ? evaluator.value(part.argument(0), null) : IntValue.gen(i + 1));
      return path;
    }
    return null;
  }

  /**
   * Tells what is meant for some arguments, by the tests that read nothing else, such as that of a
   * message's type. The `parameters` count as arguments even if they were taken from the state.
   */
  final class Routing {
    private final State state;
    private final List<FormalParamNode> parameters;

    Routing(State state, List<FormalParamNode> parameters) {
      this.state = state;
      this.parameters = parameters;
    }

    /** False if such a test rules the term out, wherever in it the test stands. */
    boolean admits(Term given) {
      Term term = evaluator.unwrap(given);
      if (isFixed(term)) return evaluator.holds(term, state, null);
      return switch (term.form()) {
        case OR -> term.arguments().stream().anyMatch(this::admits);
        case IF, CASE -> branchesOf(term).stream().anyMatch(this::admits);
        default -> evaluator.isRecursive(term) || partsOf(term).stream().allMatch(this::admits);
      };
    }

    /** The branches of an IF or a CASE that some state could select. */
    List<Term> branchesOf(Term choice) {
      List<Term> open = new ArrayList<>();
      List<Term> conditions = choice.conditions();
      for (int i = 0; i < conditions.size(); i++) {
        Term condition = conditions.get(i);
        if (condition != null && !admits(condition)) continue;
        open.add(choice.branches().get(i));
        if (condition != null && isFixed(condition)) break;
      }
      return open;
    }

    private boolean isFixed(Term term) {
      return evaluator.isFixed(term, parameters);
    }
  }
}
