package tlafit.explore;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import tla2sany.semantic.SemanticNode;
import tlafit.Notes;
import tlafit.eval.Evaluator;
import tlafit.eval.Formula;
import tlafit.eval.Rest;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlafit.explore.Moves.Move;
import tlafit.explore.Moves.Role;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.util.IdThread;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;

/** Takes one step of a move, and evaluates only the choices that lead to it. */
final class Stepper {
  /** A disjunct by its number, or a member of a quantifier's set. */
  record Pick(Choice choice, SemanticNode at, Value value) {}

  /** A step's pool is the first set on its way that depends on the state. */
  enum Choice {
    DISJUNCT,
    MEMBER,
    POOL
  }

  /** Makes the choices of one step. */
  interface Chooser {
    /** Offers options, which it may remove from the list, until `take` accepts one. */
    boolean choose(Choice choice, SemanticNode at, List<Value> options, Predicate<Value> take);

    /** Negative for none. */
    int successor(StateVec successors, State from);
  }

  private final Evaluator evaluator;
  private final Moves moves;
  private final List<Formula> constraints;
  private final Notes.Branches branches = Notes.BRANCHES.get();
  private final List<Pick> picks = new ArrayList<>();
  private Chooser chooser;
  private Move move;
  private Node from;
  private Node found;
  private Term site;

  /** How many choices it has tried, most of which a guard then turned down. */
  long tries;

  Stepper(Evaluator evaluator, Moves moves, List<Formula> constraints) {
    this.evaluator = evaluator;
    this.moves = moves;
    this.constraints = constraints;
  }

  /** Null when the choices lead to no new state within the constraints. */
  Node take(Move move, Node from, Chooser chooser) {
    this.move = move;
    this.from = from;
    this.chooser = chooser;
    site = move.site();
    picks.clear();
    branches.size = 0;
    IdThread.setCurrentState(from.state().tlc);
    return follow(move.rest(), move.action(), true) ? found : null;
  }

  /** The arguments of the action of the step that was just taken. */
  List<Value> arguments() {
    if (found.action() == 0) return List.of();
    return site.arguments().stream().map(one -> evaluator.argument(one, from.state())).toList();
  }

  /** After an error: the step that was being tried, as if it had changed nothing. */
  Node attempt() {
    return new Node(from.state(), from, from.depth(), move, 0, List.copyOf(picks), null);
  }

  boolean isWithin(State from, State to) {
    for (Formula constraint : constraints) {
      // One that reads no variable may read the depth.
      if (from != null && constraint.reads.length > 0 && !constraint.isTouched(from, to)) continue;
      if (!constraint.holds(Formula.Part.STATE, to, null)) return false;
      if (from != null && !constraint.holds(Formula.Part.STEP, from, to)) return false;
    }
    return true;
  }

  private boolean follow(Rest rest, int action, boolean mayPool) {
    if (rest == null) throw new IllegalStateException("The step gives no value to any variable.");
    Term term = evaluator.unwrap(rest.first());
    Rest more = rest.more();
    Role role = moves.roleOf(term);
    if (role == Role.GUARD) {
      return evaluator.holds(term, from.state(), null) && follow(more, action, mayPool);
    }
    if (role == Role.EFFECT && (action > 0 || !moves.canOpen(term))) return finish(rest, action);
    return switch (term.form()) {
      case AND -> follow(Rest.of(term.arguments(), more), action, mayPool);
      case OR -> {
        List<Value> numbers = new ArrayList<>();
        for (int i = term.application().getArgs().length; i > 0; i--) numbers.add(IntValue.gen(i));
        Predicate<Value> take =
            one -> follow(new Rest(term.argument(((IntValue) one).val - 1), more), action, mayPool);
        yield choose(Choice.DISJUNCT, term.node(), numbers, take);
      }
      case EXISTS -> {
        List<Evaluator.Bound> bounds = evaluator.boundsOf(term, from.state(), null);
        yield bind(term.argument(0), bounds, more, action, mayPool);
      }
      case IF, CASE -> {
        Term branch = term.branches().get(evaluator.branchTaken(term, from.state(), null));
        yield follow(new Rest(branch, more), action, mayPool);
      }
      default -> {
        if (action == 0) site = term;
        int inside = action > 0 ? action : moves.actionOf(term);
        yield follow(new Rest(evaluator.expand(term), more), inside, mayPool);
      }
    };
  }

  private boolean bind(
      Term body, List<Evaluator.Bound> bounds, Rest more, int action, boolean mayPool) {
    if (bounds.isEmpty()) return follow(new Rest(body, more), action, mayPool);
    Evaluator.Bound bound = bounds.get(0);
    List<Evaluator.Bound> others = bounds.subList(1, bounds.size());
    Term set = bound.setTerm();
    boolean isName = Moves.isSingleton(set);
    boolean isPool = mayPool && !isName && !set.isConstant();
    Predicate<Value> take =
        one -> bind(bound.bind(body, one), others, more, action, mayPool && !isPool);
    List<Value> members = Values.members(bound.set());
    if (isName) return take.test(members.get(0));
    return choose(isPool ? Choice.POOL : Choice.MEMBER, bound.names().get(0), members, take);
  }

  /** Keeps a pick, and the branches after it, only if it leads to a step. */
  private boolean choose(
      Choice choice, SemanticNode at, List<Value> options, Predicate<Value> take) {
    Predicate<Value> noting =
        value -> {
          int before = branches.size;
          tries++;
          picks.add(new Pick(choice, at, value));
          if (take.test(value)) return true;
          picks.remove(picks.size() - 1);
          branches.size = before;
          return false;
        };
    return chooser.choose(choice, at, options, noting);
  }

  private boolean finish(Rest rest, int action) {
    List<Term> conjuncts = new ArrayList<>();
    for (; rest != null; rest = rest.more()) conjuncts.add(rest.first());
    State state = from.state();
    StateVec successors = evaluator.assignments(conjuncts, state);
    int chosen = successors.isEmpty() ? -1 : chooser.successor(successors, state);
    if (chosen < 0) return false;
    TLCState successor = successors.elementAt(chosen);
    successor.setPredecessor(state.tlc);
    State to = new State(successor, state);
    if (!to.changedSince(state) || !isWithin(state, to)) return false;
    found =
        new Node(to, from, from.depth() + 1, move, action, List.copyOf(picks), branches.outcomes());
    return true;
  }
}
