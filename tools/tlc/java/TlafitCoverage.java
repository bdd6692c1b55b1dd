package tlc2.module;

import tlafit.Notes;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;

/**
 * Counts the steps of each action. TLC finds this class by its name and package, and uses it for the operators of the
 * module of the same name, in marks.ts. TLC evaluates depth first, so the action that a worker marked last is the one
 * whose step it is now completing.
 */
public final class TlafitCoverage {
  private static final ThreadLocal<Value> MARK = new ThreadLocal<>();

  public static Value TlafitMark(Value action) {
    MARK.set(action);
    return BoolValue.ValTrue;
  }

  public static Value TlafitMarked(Value otherwise) {
    Value mark = MARK.get();
    return mark == null ? otherwise : mark;
  }

  /** Uses up the mark, so that a step of no action is not counted for the one before it. */
  public static Value TlafitCount(Value action, Value counts) {
    MARK.set(null);
    if (((BoolValue) counts).val) Notes.counter(((IntValue) action).val).increment();
    return BoolValue.ValTrue;
  }

  /** Equality as TLC applies it to states. Unlike {@code =}, it can compare a string with a number. */
  public static Value TlafitSame(Value a, Value b) {
    return a.fingerPrint(0) == b.fingerPrint(0) ? BoolValue.ValTrue : BoolValue.ValFalse;
  }
}
