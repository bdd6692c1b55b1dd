package tlafit;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The JSON that tlafit and this program exchange: well formed, without white space, and with 32-bit
 * integers.
 */
public record Json(Object value) {
  public static Json parse(String text) {
    return new Json(new Parser(text).value());
  }

  public Json get(String key) {
    return new Json(((Map<?, ?>) value).get(key));
  }

  public boolean has(String key) {
    return get(key).value != null;
  }

  public String text(String key) {
    return (String) get(key).value;
  }

  public int number(String key) {
    return (Integer) get(key).value;
  }

  public boolean flag(String key) {
    return Boolean.TRUE.equals(get(key).value);
  }

  public List<String> texts(String key) {
    return get(key).map(item -> (String) item.value);
  }

  public <T> List<T> map(Function<Json, T> convert) {
    return value == null
        ? List.of()
        : ((List<?>) value).stream().map(Json::new).map(convert).toList();
  }

  /** Leaves out the entries whose value is null. */
  static StringBuilder write(Object value, StringBuilder out) {
    String separator = "";
    if (value instanceof Map<?, ?> object) {
      out.append('{');
      for (Map.Entry<?, ?> entry : object.entrySet()) {
        if (entry.getValue() == null) continue;
        write(entry.getValue(), write(entry.getKey(), out.append(separator)).append(':'));
        separator = ",";
      }
      return out.append('}');
    }
    if (value instanceof Collection<?> items) {
      out.append('[');
      for (Object item : items) {
        write(item, out.append(separator));
        separator = ",";
      }
      return out.append(']');
    }
    if (!(value instanceof String text)) return out.append(value);
    out.append('"');
    for (char character : text.toCharArray()) {
      if (character == '"' || character == '\\') out.append('\\').append(character);
      else if (character < ' ' || character > '~') {
        out.append("\\u%04x".formatted((int) character));
      } else out.append(character);
    }
    return out.append('"');
  }

  private static final class Parser {
    private final String text;
    private int at;

    Parser(String text) {
      this.text = text;
    }

    Object value() {
      if (skip("{")) return object();
      if (skip("[")) return array();
      if (skip("\"")) return string();
      if (skip("true")) return true;
      if (skip("false")) return false;
      if (skip("null")) return null;
      int start = at++;
      while (Character.isDigit(text.charAt(at))) at++;
      return Integer.parseInt(text, start, at, 10);
    }

    private Map<String, Object> object() {
      Map<String, Object> object = new LinkedHashMap<>();
      while (!skip("}")) {
        String key = (String) value();
        skip(":");
        object.put(key, value());
        skip(",");
      }
      return object;
    }

    private List<Object> array() {
      List<Object> items = new ArrayList<>();
      while (!skip("]")) {
        items.add(value());
        skip(",");
      }
      return items;
    }

    private String string() {
      StringBuilder string = new StringBuilder();
      for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
        if (next != '\\') string.append(next);
        else if (skip("u")) string.append((char) Integer.parseInt(text, at, at += 4, 16));
        else string.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(text.charAt(at++))));
      }
      return string.toString();
    }

    private boolean skip(String token) {
      boolean found = text.startsWith(token, at);
      if (found) at += token.length();
      return found;
    }
  }
}
