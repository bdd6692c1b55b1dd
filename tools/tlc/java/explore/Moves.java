package tlafit.explore;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.Evaluator;
import tlafit.eval.Rest;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.Value;

/**
 * The next-state relation, split once at every choice that does not depend on the state. What
 * cannot be split stays whole, as one move.
 */
final class Moves {
  /** Past this many, a quantifier is left to be drawn from at each step. */
  private static final int MOST_MOVES = 600;

  private static final int MOST_MEMBERS = 32;

  /**
   * The moves of one `kind` differ only in their `arguments`. `action` is 0 until one is known,
   * whose call is `site`.
   */
  record Move(int index, int kind, int action, Term site, List<Value> arguments, Rest rest) {}

  /** What a conjunct is to a step. */
  enum Role {
    GUARD,
    CHOICE,
    EFFECT
  }

  final List<Move> all = new ArrayList<>();
  private final Evaluator evaluator;
  private final List<String> actions;
  private final boolean isMutant;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final Map<SemanticNode, Role> roles = new IdentityHashMap<>();
  private final Map<List<SemanticNode>, Integer> kinds = new HashMap<>();

  /** The way from the relation to where the split stands. */
  private record Way(
      List<Term> guards, List<SemanticNode> taken, List<Value> values, int action, Term site) {
    private static <T> List<T> plus(List<T> items, T item) {
      return Stream.concat(items.stream(), Stream.of(item)).toList();
    }

    Way past(Term guard) {
      return new Way(plus(guards, guard), taken, values, action, site);
    }

    Way into(Term disjunct) {
      return new Way(guards, plus(taken, disjunct.node()), values, action, site);
    }

    Way with(Value value) {
      return new Way(guards, taken, plus(values, value), action, site);
    }
  }

  Moves(Hunt hunt) {
    evaluator = hunt.ground.evaluator;
    actions = hunt.ground.actions;
    isMutant = hunt.isMutant;
    split(new Rest(hunt.next, null), new Way(List.of(), List.of(), List.of(), 0, null));
  }

  int kinds() {
    return kinds.size();
  }

  /** The number of the action that a call names, counted from 1, or else 0. */
  int actionOf(Term call) {
    return numbers.computeIfAbsent(
        call.name(), name -> actions.indexOf(name.replaceFirst("_tlafit\\d+$", "")) + 1);
  }

  /** Takes an unwrapped term. Where actions are passed as arguments, TLC makes the choices. */
  Role roleOf(Term term) {
    if (!term.scope().passed().isEmpty()) return evaluator.acts(term) ? Role.EFFECT : Role.GUARD;
    Role role = roles.get(term.node());
    if (role == null) {
      role = !evaluator.acts(term) ? Role.GUARD : offersChoice(term) ? Role.CHOICE : Role.EFFECT;
      roles.put(term.node(), role);
    }
    return role;
  }

  /** Whether a choice comes before the first assignment, after which only TLC can go on. */
  private boolean offersChoice(Term term) {
    return switch (term.form()) {
      case OR -> true;
      case EXISTS -> canOpen(term) && (!isBinding(term) || isChoice(term.argument(0)));
      case IF, CASE -> canOpen(term) && term.branches().stream().anyMatch(this::isChoice);
      case AND ->
          term.arguments().stream()
              .map(conjunct -> roleOf(evaluator.unwrap(conjunct)))
              .filter(role -> role != Role.GUARD)
              .findFirst()
              .orElse(Role.EFFECT)
              .equals(Role.CHOICE);
      case NAME -> canOpen(term) && isChoice(evaluator.expand(term));
      default -> false;
    };
  }

  private boolean isChoice(Term term) {
    return roleOf(evaluator.unwrap(term)) == Role.CHOICE;
  }

  /** Whether a term's parts can be taken one by one, without a value for any primed variable. */
  boolean canOpen(Term term) {
    return switch (term.form()) {
      case AND, OR -> true;
      case EXISTS -> term.sets().stream().noneMatch(evaluator::acts);
      case IF, CASE -> term.conditions().stream().noneMatch(c -> c != null && evaluator.acts(c));
      case NAME -> evaluator.calleeOf(term) != null && !evaluator.isRecursive(term);
      default -> false;
    };
  }

  /** `\E x \in {e}` only gives a value a name. */
  static boolean isBinding(Term quantifier) {
    return quantifier.sets().stream().allMatch(Moves::isSingleton);
  }

  static boolean isSingleton(Term set) {
    return set.form() == Term.Form.SET && set.arguments().size() == 1
        || set.form() == Term.Form.IMAGE && isBinding(set);
  }

  private void split(Rest rest, Way way) {
    Term term = evaluator.unwrap(rest.first());
    Role role = roleOf(term);
    // A mutant's relation is put together from copies in which the other alternatives are FALSE.
    if (role == Role.GUARD && rest.more() == null && isMutant) return;
    if (role == Role.GUARD && rest.more() != null) split(rest.more(), way.past(term));
    else if (role == Role.GUARD
        || role == Role.EFFECT && way.action > 0
        || !open(term, rest, way)) {
      int kind = kinds.computeIfAbsent(way.taken, taken -> kinds.size());
      all.add(
          new Move(all.size(), kind, way.action, way.site, way.values, Rest.of(way.guards, rest)));
    }
  }

  /** False when the term has to wait for a state. */
  private boolean open(Term term, Rest rest, Way way) {
    if (all.size() > MOST_MOVES || !canOpen(term)) return false;
    switch (term.form()) {
      case AND -> split(Rest.of(term.arguments(), rest.more()), way);
      case OR -> term.arguments().forEach(one -> split(new Rest(one, rest.more()), way.into(one)));
      case EXISTS -> {
        List<Evaluator.Bound> bounds = constantBoundsOf(term);
        if (bounds == null) return false;
        bind(term.argument(0), bounds, rest.more(), way);
      }
      case NAME -> {
        // TLC keeps the value of an argument, which would then be that of the first state.
        if (!term.arguments().stream().allMatch(Term::isConstant)) return false;
        int action = way.action > 0 ? way.action : actionOf(term);
        Way inside =
            new Way(way.guards, way.taken, way.values, action, way.action > 0 ? way.site : term);
        split(new Rest(evaluator.expand(term), rest.more()), inside);
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private List<Evaluator.Bound> constantBoundsOf(Term quantifier) {
    try {
      List<Evaluator.Bound> bounds = evaluator.boundsOf(quantifier, null, null);
      double size = 1;
      for (Evaluator.Bound bound : bounds) size *= bound.set().size();
      return size <= MOST_MEMBERS ? bounds : null;
    } catch (RuntimeException readsTheState) {
      return null;
    }
  }

  private void bind(Term body, List<Evaluator.Bound> bounds, Rest more, Way way) {
    if (bounds.isEmpty()) {
      split(new Rest(body, more), way);
      return;
    }
    Evaluator.Bound bound = bounds.get(0);
    for (Value member : Values.members(bound.set())) {
      bind(bound.bind(body, member), bounds.subList(1, bounds.size()), more, way.with(member));
    }
  }
}
