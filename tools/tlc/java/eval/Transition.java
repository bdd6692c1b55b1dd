package tlafit.eval;

import java.util.List;
import tlc2.value.impl.Value;

/** A step that explains a line of a trace, with its action and the arguments that the line gave. */
public record Transition(String action, List<Value> arguments, State from, State to) {}
