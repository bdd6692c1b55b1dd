package tlafit.eval;

import java.util.LinkedHashMap;
import tla2sany.semantic.OpDefNode;

/** A JSON object of a reply. A field whose value is null is not written. */
public final class Fields extends LinkedHashMap<String, Object> {
  public static Fields of(String key, Object value) {
    return new Fields().with(key, value);
  }

  /** Names an expression of the binding, unless that is null. */
  public static Fields of(OpDefNode operator) {
    return of("operator", operator == null ? null : operator.getName().toString());
  }

  public Fields withAll(Fields others) {
    putAll(others);
    return this;
  }

  public Fields with(String key, Object value) {
    put(key, value);
    return this;
  }
}
