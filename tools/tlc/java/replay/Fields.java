package tlafit.conform;

import java.util.LinkedHashMap;

/** A JSON object of a reply. A field whose value is null is not written. */
final class Fields extends LinkedHashMap<String, Object> {
  static Fields of(String key, Object value) {
    return new Fields().with(key, value);
  }

  Fields with(String key, Object value) {
    put(key, value);
    return this;
  }
}
