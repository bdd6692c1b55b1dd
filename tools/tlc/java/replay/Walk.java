package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Rest;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.tool.StateVec;
import tlc2.value.impl.Value;

/**
 * Finds the steps of the next-state relation, from one state, that pass through one call of an
 * operator. It follows the relation itself down to that call, so every quantifier's set and every
 * guard on the way applies. A quick walk then leaves the action's body to TLC. A deep one goes on
 * conjunct by conjunct, to learn which of them is false. A blind one passes every guard that reads
 * the state and takes no step, to learn whether the relation gives the operator these arguments.
 */
final class Walk {
  private enum Mode {
    QUICK,
    DEEP,
    BLIND
  }

  /** An operator of the spec with its arguments, and the binding's term for it. */
  record Call(String name, List<Value> arguments, Term term) {
    @Override
    public String toString() {
      return arguments.isEmpty()
          ? name
          : name + "(" + String.join(", ", arguments.stream().map(Values::brief).toList()) + ")";
    }
  }

  /**
   * A step, the action of the next-state relation that it belongs to, its call of that if any, and
   * the conjuncts that it passed.
   */
  record Step(
      String leaf, Term site, State from, State to, List<Term> guards, List<Term> effects) {}

  /**
   * Where a branch ended. `waivable` says that a later walk could go past `node`; `error` is null
   * for a FALSE.
   */
  record Stop(
      Call call,
      Branch branch,
      SemanticNode node,
      boolean waivable,
      Supplier<Blame> blame,
      String error) {
    int progress() {
      return branch.progress;
    }

    Fields json() {
      return Fields.of("call", call.toString())
          .with("leaf", branch.leaf)
          .with("blame", blame.get().json());
    }
  }

  /**
   * An action that the call is in or led into, with the conjuncts after it. `body` is null unless a
   * dispatcher lies between them.
   */
  private record Entry(String action, List<FormalParamNode> parameters, Term body, Rest rest) {}

  /** What a branch has passed so far. `effects` are its conjuncts that assign variables. */
  record Branch(
      boolean called, String leaf, Term site, List<Term> guards, List<Term> effects, int progress) {
    Branch passed(int amount) {
      return new Branch(called, leaf, site, guards, effects, progress + amount);
    }

    Branch withGuard(Term guard) {
      int amount = guard.isConstant() ? TAG_PROGRESS : 1;
      return new Branch(called, leaf, site, plus(guards, guard), effects, progress + amount);
    }

    Branch with(Term effect) {
      return new Branch(called, leaf, site, guards, plus(effects, effect), progress + 1);
    }

    Branch inside(String action, Term call) {
      return new Branch(called, action, call, guards, effects, progress);
    }

    Branch insideCall() {
      return new Branch(true, leaf, site, guards, effects, progress + CALL_PROGRESS);
    }

    private static List<Term> plus(List<Term> terms, Term term) {
      List<Term> all = new ArrayList<>(terms);
      all.add(term);
      return all;
    }
  }

  /** A branch that got as far as the call explains more than any that did not. */
  private static final int CALL_PROGRESS = 1000;

  /**
   * A true test of the arguments alone, such as a message's type, says that the branch is meant for
   * them.
   */
  private static final int TAG_PROGRESS = 10;

  final List<Step> steps = new ArrayList<>();
  final List<Stop> stops = new ArrayList<>();
  final Call call;

  private final List<Entry> entries = new ArrayList<>();
  private final Plan plan;
  private final Evaluator evaluator;
  private final Explainer explainer;
  private final State state;
  private final Mode mode;
  private final Set<SemanticNode> waived;

  /** Whether the called dispatcher had nothing to choose from, as with an empty inbox. */
  private boolean isIdle;

  private Walk(Plan plan, State state, Call call, Mode mode, Set<SemanticNode> waived) {
    this.plan = plan;
    this.evaluator = plan.evaluator;
    this.explainer = new Explainer(evaluator, state, null);
    this.state = state;
    this.call = call;
    this.mode = mode;
    this.waived = waived;
    follow(new Rest(plan.next, null), new Branch(false, null, null, List.of(), List.of(), 0));
  }

  static Walk quick(Plan plan, State state, Call call) {
    return new Walk(plan, state, call, Mode.QUICK, Set.of());
  }

  /**
   * Takes the `waived` guards and sets to be satisfied. With any, its steps are not steps of the
   * spec.
   */
  static Walk deep(Plan plan, State state, Call call, Set<SemanticNode> waived) {
    return new Walk(plan, state, call, Mode.DEEP, waived);
  }

  static Walk blind(Plan plan, State state, Call call) {
    return new Walk(plan, state, call, Mode.BLIND, Set.of());
  }

  /**
   * Whether the relation gave the call's arguments to an action, or to a dispatcher that is idle.
   */
  boolean isOffered() {
    return isIdle || entries.stream().anyMatch(entry -> admits(entry.rest, List.of()));
  }

  /**
   * The actions that were given the arguments, of a dispatcher's only those meant for them. A guard
   * that a blind walk passed on its way to several of those is no test of any.
   */
  List<String> entered() {
    List<String> actions = new ArrayList<>();
    for (Entry one : entries) {
      Rest all = one.body == null ? one.rest : new Rest(one.body, one.rest);
      if (!actions.contains(one.action) && admits(all, one.parameters)) actions.add(one.action);
    }
    if (mode == Mode.BLIND && actions.size() > 1 && entries.get(0).body != null) actions.clear();
    return actions;
  }

  private boolean admits(Rest rest, List<FormalParamNode> parameters) {
    try {
      return rest == null
          || routing(parameters).admits(rest.first()) && admits(rest.more(), parameters);
    } catch (RuntimeException unevaluable) {
      // The test reads a field that these arguments lack, so it is meant for others.
      return false;
    }
  }

  private Structure.Routing routing(List<FormalParamNode> parameters) {
    return plan.structure.new Routing(state, parameters);
  }

  Optional<Stop> firstError() {
    return stops.stream().filter(stop -> stop.error != null).findFirst();
  }

  private void follow(Rest rest, Branch branch) {
    if (!branch.called && !leadsToCall(rest)) return;
    boolean isInside = branch.called && branch.leaf != null;
    if (mode == Mode.BLIND && (isInside || rest == null)) return;
    try {
      if (rest == null) finish(branch);
      else if (isInside && mode == Mode.QUICK) follow(rest.more(), branch.with(rest.first()));
      else enter(evaluator.unwrap(rest.first()), rest.more(), branch);
    } catch (RuntimeException | StackOverflowError error) {
      Term term =
          rest != null ? rest.first() : branch.effects.isEmpty() ? plan.next : last(branch.effects);
      Supplier<Blame> blame =
          () -> rest == null ? Blame.at(term) : explainer.operands(evaluator.unwrap(term));
      stops.add(new Stop(call, branch, term.node(), false, blame, Evaluator.messageOf(error)));
    }
  }

  private static Term last(List<Term> terms) {
    return terms.get(terms.size() - 1);
  }

  private boolean leadsToCall(Rest rest) {
    return rest != null
        && (plan.structure.reaches(rest.first(), call.name) || leadsToCall(rest.more()));
  }

  private void finish(Branch branch) {
    if (branch.effects.isEmpty()) {
      throw new IllegalStateException("The step gives no value to any variable.");
    }
    StateVec next = evaluator.assignments(branch.effects, state);
    String leaf = actionOf(branch);
    for (int i = 0; i < next.size(); i++) {
      steps.add(
          new Step(
              leaf,
              branch.site,
              state,
              new State(next.elementAt(i), state),
              branch.guards,
              branch.effects));
    }
  }

  /** Alternatives that are written out in the relation go by its name. */
  private String actionOf(Branch branch) {
    return branch.leaf == null ? plan.nextName : branch.leaf;
  }

  private void enter(Term term, Rest rest, Branch branch) {
    if (term.form() == Term.Form.AND) {
      follow(Rest.of(term.arguments(), rest), branch);
    } else if (!evaluator.acts(term)) guard(term, rest, branch);
    else {
      switch (term.form()) {
        case OR -> {
          for (Term disjunct : term.arguments()) follow(new Rest(disjunct, rest), branch);
        }
        case EXISTS -> exists(term, rest, branch);
        case IF, CASE -> choose(term, rest, branch);
        case NAME -> open(term, rest, branch);
        default -> effect(term, rest, branch);
      }
    }
  }

  private void guard(Term guard, Rest rest, Branch branch) {
    boolean passes =
        mode == Mode.BLIND
            ? routing(List.of()).admits(guard)
            : waived.contains(guard.node()) || evaluator.holds(guard, state, null);
    if (passes) follow(rest, branch.withGuard(guard));
    else {
      Branch stopped = branch.passed(guard.isConstant() ? 0 : 1);
      stop(stopped, guard.node(), true, () -> explainer.whyFalse(guard));
    }
  }

  /**
   * TLC would not evaluate what follows a conjunct that cannot be satisfied, so neither may the
   * walk.
   */
  private void effect(Term effect, Rest rest, Branch branch) {
    Branch next = branch.with(effect);
    if (mode == Mode.BLIND || !evaluator.assignments(next.effects, state).isEmpty()) {
      follow(rest, next);
    } else stop(branch, effect.node(), false, () -> explainer.operands(effect));
  }

  private void exists(Term quantifier, Rest rest, Branch branch) {
    boolean readsNextState = false;
    for (Term set : quantifier.sets()) readsNextState |= evaluator.acts(set);
    if (readsNextState) effect(quantifier, rest, branch);
    else bind(quantifier.argument(0), evaluator.boundsOf(quantifier, state, null), rest, branch);
  }

  private void bind(Term body, List<Evaluator.Bound> bounds, Rest rest, Branch branch) {
    if (bounds.isEmpty()) {
      follow(new Rest(body, rest), branch.passed(1));
      return;
    }
    Evaluator.Bound bound = bounds.get(0);
    boolean mayPin = !branch.called && !bound.tuple() && !leadsToCall(rest);
    for (Value choice : choicesFor(bound, body, mayPin, branch)) {
      bind(bound.bind(body, choice), bounds.subList(1, bounds.size()), rest, branch);
    }
  }

  private List<Value> choicesFor(Evaluator.Bound bound, Term body, boolean mayPin, Branch branch) {
    SemanticNode set = bound.setTerm().node();
    Set<Structure.Slot> slots =
        mayPin ? plan.structure.slotsOf(bound.names().get(0), body, call.name) : Set.of();
    List<Value> choices = new ArrayList<>();
    List<Value> given = new ArrayList<>();
    for (Structure.Slot slot : slots) given.add(slot.in(call.arguments));
    if (given.isEmpty() || given.stream().anyMatch(Objects::isNull)) {
      choices.addAll(Values.members(bound.set()));
      isIdle |= choices.isEmpty() && branch.called && !bound.setTerm().isConstant();
      if (choices.isEmpty()) stop(branch, set, false, () -> Blame.notIn(bound, null));
      return choices;
    }
    for (Value value : given) {
      if (waived.contains(set) || bound.set().member(value)) choices.add(value);
      else stop(branch, set, true, () -> Blame.notIn(bound, value));
    }
    return choices;
  }

  private void choose(Term choice, Rest rest, Branch branch) {
    List<Term> conditions = choice.conditions();
    if (conditions.stream().anyMatch(condition -> condition != null && evaluator.acts(condition))) {
      effect(choice, rest, branch);
      return;
    }
    if (mode == Mode.BLIND) {
      for (Term open : routing(List.of()).branchesOf(choice)) follow(new Rest(open, rest), branch);
      return;
    }
    List<Term> branches = choice.branches();
    int taken = evaluator.branchTaken(choice, state, null);
    Rest ahead = new Rest(branches.get(taken), rest);
    if (branch.called || leadsToCall(ahead)) {
      follow(ahead, branch.passed(1));
      return;
    }
    for (int i = 0; i < branches.size(); i++) {
      if (!plan.structure.reaches(branches.get(i), call.name)) continue;
      Term condition = conditions.get(Math.min(i, taken));
      Function<Term, Blame> why = i < taken ? explainer::whyFalse : explainer::whyTrue;
      stop(branch, condition.node(), false, () -> why.apply(condition));
    }
  }

  private void open(Term term, Rest rest, Branch branch) {
    Term body = evaluator.expand(term);
    if (body == null) {
      effect(term, rest, branch);
      return;
    }
    String name = term.name();
    if (branch.leaf == null && plan.actions.contains(name) && !name.equals(plan.nextName)) {
      branch = branch.inside(name, term);
      if (branch.called) {
        entries.add(new Entry(name, List.of(evaluator.calleeOf(term).getParams()), body, rest));
      }
    }
    if (!branch.called && name.equals(call.name) && hasArguments(term, branch)) {
      branch = branch.insideCall();
      boolean isDispatcher =
          branch.leaf == null
              && plan.actions.stream().anyMatch(action -> plan.structure.reaches(body, action));
      if (!isDispatcher) entries.add(new Entry(actionOf(branch), List.of(), null, rest));
    }
    follow(new Rest(body, rest), branch);
  }

  private boolean hasArguments(Term term, Branch branch) {
    List<Term> arguments = term.allArguments();
    for (int i = 0; i < arguments.size(); i++) {
      Term argument = arguments.get(i);
      Value given = call.arguments.get(i);
      Value passed = evaluator.argument(argument, state);
      if (Values.same(passed, given)) continue;
      Supplier<Blame> blame =
          () -> Blame.at(term).show(argument, passed).show("the binding's argument", given);
      stop(branch.passed(i), term.node(), false, blame);
      return false;
    }
    return true;
  }

  private void stop(Branch branch, SemanticNode node, boolean waivable, Supplier<Blame> blame) {
    if (mode == Mode.DEEP) stops.add(new Stop(call, branch, node, waivable, blame, null));
  }
}
