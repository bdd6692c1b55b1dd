package tlc2.module;

import tlafit.Notes;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;

/**
 * TLC finds this class by its name and package, and uses it for the operators of TlafitNotes.tla. TLC evaluates depth
 * first, so the action that a worker marked last is the one whose step it is now completing.
 */
public final class TlafitNotes {
  private static final ThreadLocal<Value> MARK = new ThreadLocal<>();

  public static Value TlafitMark(Value action) {
    MARK.set(action);
    return BoolValue.ValTrue;
  }

  public static Value TlafitMarked(Value otherwise) {
    Value mark = MARK.get();
    return mark == null ? otherwise : mark;
  }

  public static Value TlafitCount(Value counter) {
    Notes.counter(((IntValue) counter).val).increment();
    return BoolValue.ValTrue;
  }

  public static Value TlafitCounted(Value counter) {
    return IntValue.gen(Notes.counter(((IntValue) counter).val).intValue());
  }

  public static Value TlafitTried(Value depth, Value action) {
    Notes.TRIED.put(((IntValue) depth).val, ((IntValue) action).val);
    return BoolValue.ValTrue;
  }

  /** Returns the condition, and notes the outcome `number` if it is true and the next if not. */
  public static Value TlafitBranch(Value number, Value condition) {
    if (condition instanceof BoolValue truth) Notes.BRANCHES.get().add(((IntValue) number).val + (truth.val ? 0 : 1));
    return condition;
  }

  /** Equality as TLC applies it to states. Unlike {@code =}, it can compare a string with a number. */
  public static Value TlafitSame(Value a, Value b) {
    return a.fingerPrint(0) == b.fingerPrint(0) ? BoolValue.ValTrue : BoolValue.ValFalse;
  }
}
