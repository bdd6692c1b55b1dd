package tlafit.replay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tla2sany.semantic.OpDefNode;
import tlafit.Json;
import tlafit.eval.Evaluator;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.value.impl.Value;
import util.ToolIO;

/** The binding, with each of its expressions as an operator of the generated harness. */
final class Plan {
  /** One entry of `before` or `after`. */
  record Comparison(OpDefNode spec, OpDefNode trace) {}

  /**
   * A case of an event, or a silent step. Its operators take the line, if there is one, and then
   * the choices.
   */
  record Case(
      int id,
      List<OpDefNode> choose,
      OpDefNode when,
      List<Comparison> before,
      OpDefNode action,
      OpDefNode until,
      List<OpDefNode> refuses,
      List<Comparison> after,
      List<OpDefNode> expect,
      boolean ignore) {}

  /**
   * An event of a trace, with no cases if it is unbound. One that spans an interval may take effect
   * as early as just before the line at index `opens`, but not before the one at `follows`.
   */
  record Line(int index, List<Case> cases, Value event, int opens, int follows) {}

  final Evaluator evaluator;
  final Structure structure;
  final Term next;
  final String nextName;
  final Set<String> actions;
  final List<List<Case>> events;
  final List<Case> silent;
  final int maxSilent;
  final Starts starts;
  final boolean windows;
  private final Value nothing;

  Plan(Evaluator evaluator, Json json) {
    this.evaluator = evaluator;
    structure = new Structure(evaluator);
    next = evaluator.call(operator(json, "next"), List.of());
    nextName = json.text("nextName");
    actions = Set.copyOf(json.texts("actions"));
    events = json.get("events").map(cases -> cases.map(this::caseOf));
    silent = json.get("silent").map(this::caseOf);
    maxSilent = json.number("maxSilent");
    starts = new Starts(evaluator, json);
    windows = json.flag("windows");
    nothing = evaluator.value(evaluator.call(operator(json, "nothing"), List.of()), null);
  }

  /** Reads a trace from the request's folder. */
  List<Line> linesOf(String file) {
    List<Line> lines = new ArrayList<>();
    try (Stream<String> texts = Files.lines(Path.of(ToolIO.getUserDir(), file))) {
      texts.forEachOrdered(text -> lines.add(lineOf(lines.size(), Json.parse(text))));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return lines;
  }

  Line lineOf(int index, Json json) {
    return new Line(
        index,
        json.has("event") ? events.get(json.number("event")) : List.of(),
        Values.of(json.get("value").value(), nothing),
        json.has("opens") ? json.number("opens") : index,
        json.has("follows") ? json.number("follows") : -1);
  }

  private Case caseOf(Json json) {
    return new Case(
        json.number("id"),
        operators(json, "choose"),
        operator(json, "when"),
        comparisons(json, "before"),
        operator(json, "action"),
        operator(json, "until"),
        operators(json, "refuses"),
        comparisons(json, "after"),
        operators(json, "expect"),
        json.flag("ignore"));
  }

  private OpDefNode operator(Json json, String key) {
    return evaluator.definition(json.text(key));
  }

  private List<OpDefNode> operators(Json json, String key) {
    return json.texts(key).stream().map(evaluator::definition).toList();
  }

  private List<Comparison> comparisons(Json json, String key) {
    return json.get(key)
        .map(pair -> new Comparison(operator(pair, "spec"), operator(pair, "trace")));
  }
}
