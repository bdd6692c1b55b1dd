package tlafit.conform;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tla2sany.semantic.ExprOrOpArgNode;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.SubstInNode;
import tla2sany.semantic.SymbolNode;
import tlc2.tool.ITool;
import tlc2.util.Context;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;

/**
 * What the text of the next-state relation shows: where an operator is called, and with which
 * quantified names.
 */
final class Structure {
  /**
   * A place in a call's arguments. It counts from the last argument, since an instance adds some in
   * front.
   */
  record Slot(int fromEnd, List<Value> path) {
    /** Null where the argument has no such part. */
    Value in(List<Value> arguments) {
      Value value = arguments.get(arguments.size() - 1 - fromEnd);
      for (Value step : path) value = value == null ? null : Values.select(value, step);
      return value;
    }
  }

  private record Pin(int name, String prefix, String target) {}

  private final ITool tool;
  private final Map<SemanticNode, Set<String>> calls = new IdentityHashMap<>();
  private final Map<Pin, Optional<Set<Slot>>> pins = new HashMap<>();

  Structure(ITool tool) {
    this.tool = tool;
  }

  /** The conditions of an IF or a CASE, one for each branch. That of ELSE or OTHER is null. */
  static List<Term> conditionsOf(Term choice) {
    if (choice.form() == Term.Form.IF) return Arrays.asList(choice.argument(0), null);
    List<Term> conditions = new ArrayList<>();
    for (Term arm : choice.arguments()) {
      conditions.add(arm.argument(0).node() == null ? null : arm.argument(0));
    }
    return conditions;
  }

  static List<Term> branchesOf(Term choice) {
    return partsOf(choice.node()).stream().map(choice::at).toList();
  }

  private static List<? extends SemanticNode> partsOf(SemanticNode node) {
    if (node instanceof LetInNode let) return List.of(let.getBody());
    if (node instanceof LabelNode label) return List.of(label.getBody());
    if (node instanceof SubstInNode instance) return List.of(instance.getBody());
    List<ExprOrOpArgNode> arguments =
        node instanceof OpApplNode call ? Arrays.asList(call.getArgs()) : List.of();
    return switch (Term.formOf(node)) {
      case AND, OR, EXISTS -> arguments;
      case IF -> arguments.subList(1, 3);
      case CASE -> arguments.stream().map(arm -> ((OpApplNode) arm).getArgs()[1]).toList();
      default -> List.of();
    };
  }

  /** The action that a node calls, after the configuration's overrides. Null if it calls none. */
  private OpDefNode calleeOf(SemanticNode node) {
    if (Term.formOf(node) != Term.Form.NAME) return null;
    Object meaning = tool.lookup(((OpApplNode) node).getOperator(), Context.Empty, false);
    return meaning instanceof OpDefNode callee && callee.getLevel() >= LevelConstants.ActionLevel
        ? callee
        : null;
  }

  private static String nameOf(SemanticNode call) {
    return ((OpApplNode) call).getOperator().getName().toString();
  }

  private Set<String> callsUnder(SemanticNode node) {
    Set<String> known = calls.get(node);
    if (known != null) return known;
    Set<String> found = new HashSet<>();
    calls.put(node, found);
    OpDefNode callee = calleeOf(node);
    if (callee != null) {
      found.add(nameOf(node));
      String prefix = Term.prefixOf(callee.getName().toString());
      for (String inner : List.copyOf(callsUnder(callee.getBody()))) found.add(prefix + inner);
    }
    for (SemanticNode part : partsOf(node)) found.addAll(callsUnder(part));
    return found;
  }

  boolean reaches(Term term, String target) {
    return reaches(term.node(), term.instance().prefix(), target);
  }

  private boolean reaches(SemanticNode node, String prefix, String target) {
    return target.startsWith(prefix)
        && callsUnder(node).contains(target.substring(prefix.length()));
  }

  /**
   * The places that a quantified name has in the calls of `target` under `body`, if it has one in
   * each. The name can then only be what the binding gives there, and a test of membership replaces
   * the search through its set.
   */
  Optional<Set<Slot>> slotsOf(SymbolNode name, Term body, String target) {
    return pins.computeIfAbsent(
        new Pin(name.getUid(), body.instance().prefix(), target),
        pin -> {
          Set<Slot> slots = new LinkedHashSet<>();
          return collect(name, body.node(), pin.prefix, target, slots)
              ? Optional.of(slots)
              : Optional.empty();
        });
  }

  private boolean collect(
      SymbolNode name, SemanticNode node, String prefix, String target, Set<Slot> slots) {
    if (!reaches(node, prefix, target)) return true;
    OpDefNode callee = calleeOf(node);
    if (callee == null) {
      return partsOf(node).stream().allMatch(part -> collect(name, part, prefix, target, slots));
    }
    ExprOrOpArgNode[] arguments = ((OpApplNode) node).getArgs();
    boolean isTarget = target.equals(prefix + nameOf(node));
    for (int i = 0; i < arguments.length; i++) {
      List<Value> path = pathTo(name, arguments[i]);
      if (path != null && isTarget) {
        slots.add(new Slot(arguments.length - 1 - i, path));
        return true;
      }
      if (path != null && path.isEmpty() && !callee.getInRecursive()) {
        String inner = prefix + Term.prefixOf(callee.getName().toString());
        if (collect(callee.getParams()[i], callee.getBody(), inner, target, slots)) return true;
      }
    }
    return false;
  }

  /** Where a name stands in nested tuples and records, or null. */
  private static List<Value> pathTo(SymbolNode name, SemanticNode node) {
    if (!(node instanceof OpApplNode application)) return null;
    if (application.getOperator() == name) return new ArrayList<>();
    boolean isRecord = Term.formOf(node) == Term.Form.RECORD;
    if (!isRecord && Term.formOf(node) != Term.Form.TUPLE) return null;
    ExprOrOpArgNode[] parts = application.getArgs();
    for (int i = 0; i < parts.length; i++) {
      ExprOrOpArgNode[] pair = isRecord ? ((OpApplNode) parts[i]).getArgs() : null;
      List<Value> path = pathTo(name, isRecord ? pair[1] : parts[i]);
      if (path == null) continue;
      path.add(
          0, isRecord ? new StringValue(((StringNode) pair[0]).getRep()) : IntValue.gen(i + 1));
      return path;
    }
    return null;
  }
}
