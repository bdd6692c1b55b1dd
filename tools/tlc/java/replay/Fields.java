package tlafit.conform;

import java.util.LinkedHashMap;
import tla2sany.semantic.OpDefNode;

/** A JSON object of a reply. A field whose value is null is not written. */
final class Fields extends LinkedHashMap<String, Object> {
  static Fields of(String key, Object value) {
    return new Fields().with(key, value);
  }

  /** Names an expression of the binding, unless that is null. */
  static Fields of(OpDefNode operator) {
    return of("operator", operator == null ? null : operator.getName().toString());
  }

  Fields withAll(Fields others) {
    putAll(others);
    return this;
  }

  Fields with(String key, Object value) {
    put(key, value);
    return this;
  }
}
