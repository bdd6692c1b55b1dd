package tlafit.eval;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tlc2.tool.TLCState;
import tlc2.util.FP64;
import tlc2.value.impl.Value;
import util.UniqueString;

/**
 * A state of the spec. A variable that a step left equal holds the very same object as before the
 * step.
 */
public final class State {
  public final TLCState tlc;
  private final Value[] values;

  /**
   * Taken only when states have to be told apart, which a trace that fixes every step never needs.
   */
  private final long[] fingerprints;

  /** Takes over `tlc`, which follows `previous` unless that is null. */
  public State(TLCState tlc, State previous) {
    this.tlc = tlc;
    values = new Value[TLCState.Empty.getVars().length];
    fingerprints = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      Value value = (Value) tlc.lookup(keyOf(i));
      if (value == null) {
        throw new IllegalStateException(
            "The step gives no value to the variable " + nameOf(i) + ".");
      }
      Value old = previous == null ? null : previous.values[i];
      values[i] = Values.settle(value, old);
      if (old != null && Values.same(values[i], old)) {
        values[i] = old;
        fingerprints[i] = previous.fingerprints[i];
      }
      tlc.bind(keyOf(i), values[i]);
    }
  }

  public static UniqueString keyOf(int variable) {
    return TLCState.Empty.getVars()[variable].getName();
  }

  public static String nameOf(int variable) {
    return keyOf(variable).toString();
  }

  public static int indexOf(String variable) {
    return IntStream.range(0, TLCState.Empty.getVars().length)
        .filter(i -> nameOf(i).equals(variable))
        .findFirst()
        .orElseThrow();
  }

  public Value get(int variable) {
    return values[variable];
  }

  public State with(int variable, Value value) {
    return new State(tlc.copy().bind(keyOf(variable), value), this);
  }

  /** Sorts a set cheaply if it was made by adding members to a variable. */
  public Value sortedIfGrown(Value value) {
    for (Value variable : values) {
      if (Values.grewFrom(value, variable) && variable.size() > 0) {
        return Values.settle(value, variable);
      }
    }
    return value;
  }

  /** Whether the step from `previous` changed one of the variables. */
  public boolean differsIn(int[] variables, State previous) {
    for (int variable : variables) if (values[variable] != previous.values[variable]) return true;
    return false;
  }

  public boolean changedSince(State previous) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] != previous.values[i] && !Values.same(values[i], previous.values[i])) {
        return true;
      }
    }
    return false;
  }

  public List<Integer> variablesThatDifferFrom(State other) {
    return IntStream.range(0, values.length)
        .filter(i -> !Values.same(values[i], other.values[i]))
        .boxed()
        .toList();
  }

  private long[] fingerprints() {
    for (int i = 0; i < values.length; i++) {
      if (fingerprints[i] == 0) fingerprints[i] = values[i].fingerPrint(FP64.New());
    }
    return fingerprints;
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || other instanceof State state && Arrays.equals(fingerprints(), state.fingerprints());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(fingerprints());
  }
}
