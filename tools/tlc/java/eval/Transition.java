package tlafit.eval;

import java.util.List;
import tlc2.value.impl.Value;

/**
 * A step that explains a line of a trace, with the arguments that the line gave. `site` is the call
 * of its action, and null for an alternative that is written out in the relation.
 */
public record Transition(String action, Term site, List<Value> arguments, State from, State to) {}
