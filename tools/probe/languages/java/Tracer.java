/** Added by tlafit: logs the values that probes read. Java 7, with no imports, since it ends a probed file. */
@SuppressWarnings({"all", "deprecation"})
final class TlafitTracer {
    private static final int MAX_DEPTH = 24;
    private static final int MAX_LENGTH = 256 * 1024;
    private static final String TOO_LARGE =
        "the value is cyclic, too deep or too large: record only the parts that the spec needs";
    private static final java.nio.charset.Charset UTF_8 = java.nio.charset.StandardCharsets.UTF_8;
    private static final String FOLDER = System.getenv("TLAFIT_TRACER_LOG");
    private static final String KEY = System.getenv("TLAFIT_TRACER_KEY");
    private static final String PID = FOLDER == null ? "" : pid();
    private static final java.io.OutputStream SHARED =
        FOLDER == null || System.getenv("TLAFIT_TRACER_LOCK_FREE") != null ? null : open("all");
    private static final ThreadLocal<TlafitTracer> OF_THREAD = new ThreadLocal<>();

    private final long thread = Thread.currentThread().getId();
    // Interned, so that the tracers of all files agree on it. No other thread ever holds it.
    private final String mark = ("tlafit " + thread).intern();
    private final String writer = Long.toHexString(System.nanoTime()) + "." + thread;
    private final java.io.OutputStream file = SHARED != null ? SHARED : open(PID + "-" + thread);
    private long count;

    /** Whether a probe should run: not when another probe's expression called the probed code. */
    static boolean idle() {
        return FOLDER != null && !Thread.holdsLock(mark());
    }

    /** The monitor that this thread holds while it is inside a probe. */
    static Object mark() {
        if (OF_THREAD.get() == null) OF_THREAD.set(new TlafitTracer());
        return OF_THREAD.get().mark;
    }

    static void log(String tag, Object[] values) throws Exception {
        OF_THREAD.get().append(tag, json(values, 0));
    }

    static void fault(String tag, Throwable fault) {
        OF_THREAD.get().append(tag, text(fault));
    }

    private void append(String tag, String payload) {
        String caller = new Throwable().getStackTrace()[2].getFileName();
        String record = PID + " " + thread + " " + writer + ":" + count++ + " " + System.nanoTime() + " "
            + tag + " " + (caller == null ? "" : caller) + "\t" + payload;
        int check = 0x811c9dc5;
        for (byte part : (KEY + record).getBytes(UTF_8)) check = (check ^ (part & 0xff)) * 0x01000193;
        try {
            if (file != null) file.write(((check & 0xffffffffL) + " " + record + "\n").getBytes(UTF_8));
        } catch (java.io.IOException failure) {
            System.err.println("tlafit: " + failure);
        }
    }

    /** A stream, since an interrupt would close a channel. */
    private static java.io.OutputStream open(String name) {
        try {
            return new java.io.FileOutputStream(new java.io.File(FOLDER, name), true);
        } catch (java.io.IOException failure) {
            System.err.println("tlafit: " + failure);
            return null;
        }
    }

    /** By reflection, since Java 8 has no ProcessHandle and a named module may not read java.management. */
    private static String pid() {
        try {
            Class<?> handle = Class.forName("java.lang.ProcessHandle");
            return handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null)).toString();
        } catch (ReflectiveOperationException beforeJava9) {
            try {
                Object bean =
                    Class.forName("java.lang.management.ManagementFactory").getMethod("getRuntimeMXBean").invoke(null);
                Object name = Class.forName("java.lang.management.RuntimeMXBean").getMethod("getName").invoke(bean);
                return name.toString().replaceAll("@.*", "");
            } catch (ReflectiveOperationException failure) {
                return "0";
            }
        }
    }

    private static String text(Object value) {
        StringBuilder out = new StringBuilder("\"");
        for (char letter : value.toString().toCharArray()) {
            if (letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\') out.append(letter);
            else out.append('\\').append('u').append(Integer.toHexString(0x10000 | letter).substring(1));
        }
        return out.append('"').toString();
    }

    private static String json(Object value, int depth) throws Exception {
        if (value == null || value instanceof Boolean) return String.valueOf(value);
        if (value instanceof java.util.concurrent.atomic.AtomicBoolean) return value.toString();
        if (value instanceof Number && value.toString().matches("-?[0-9][0-9.E+-]*")) return value.toString();
        if (value instanceof Enum) return text(((Enum<?>) value).name());
        if (value instanceof CharSequence) return text(value);
        if (value instanceof Throwable) return text(value.getClass().getSimpleName());
        if (value instanceof byte[]) return binary(java.nio.ByteBuffer.wrap((byte[]) value));
        if (value instanceof java.nio.ByteBuffer) return binary(((java.nio.ByteBuffer) value).duplicate());
        if (value instanceof java.util.Map) return map((java.util.Map<?, ?>) value, depth);
        if (value instanceof java.util.Map.Entry) {
            java.util.Map.Entry<?, ?> entry = (java.util.Map.Entry<?, ?>) value;
            return json(new Object[] {entry.getKey(), entry.getValue()}, depth);
        }
        if (value instanceof java.util.Set) return "{\"$set\":" + json(((java.util.Set<?>) value).toArray(), depth) + "}";
        if (value instanceof java.util.Collection) return json(((java.util.Collection<?>) value).toArray(), depth);
        if (value.getClass().isArray()) return "[" + items(null, value, depth) + "]";
        if (value instanceof java.util.concurrent.atomic.AtomicReference) {
            return items(null, new Object[] {((java.util.concurrent.atomic.AtomicReference<?>) value).get()}, depth);
        }
        if (value.getClass().getName().equals("java.util.Optional")) {
            return json(value.getClass().getMethod("orElse", Object.class).invoke(value, (Object) null), depth + 1);
        }
        return isPlatform(value.getClass()) ? text(value) : record(fields(value), depth);
    }

    /** The items of an array with commas between them, each after its name if there are names. */
    private static String items(Object[] names, Object array, int depth) throws Exception {
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < java.lang.reflect.Array.getLength(array); i++) {
            if (depth >= MAX_DEPTH || out.length() > MAX_LENGTH) throw new IllegalArgumentException(TOO_LARGE);
            out.append(i > 0 ? "," : "").append(names == null ? "" : text(names[i]) + ":");
            out.append(json(java.lang.reflect.Array.get(array, i), depth + 1));
        }
        return out.toString();
    }

    private static boolean isPlatform(Class<?> type) {
        return type.getName().startsWith("java.") || type.getClassLoader() == null;
    }

    private static String binary(java.nio.ByteBuffer content) {
        StringBuilder hex = new StringBuilder("0x");
        String letters = java.nio.charset.StandardCharsets.ISO_8859_1.decode(content).toString();
        for (char part : letters.toCharArray()) hex.append(Integer.toHexString(0x100 | part).substring(1));
        return text(letters.matches("[ -~]*") ? letters : hex);
    }

    /** Map.of with names for keys is how a helper spells a record. */
    private static String map(java.util.Map<?, ?> map, int depth) throws Exception {
        boolean literal = !map.isEmpty() && map.getClass().getName().startsWith("java.util.ImmutableCollections");
        for (Object key : map.keySet()) literal &= key instanceof String;
        if (literal) return record(new java.util.TreeMap<Object, Object>(map), depth);
        return "{\"$map\":" + json(map.entrySet().toArray(), depth) + "}";
    }

    private static String record(java.util.Map<?, ?> fields, int depth) throws Exception {
        return "{" + items(fields.keySet().toArray(), fields.values().toArray(), depth) + "}";
    }

    private static java.util.Map<String, Object> fields(Object object) throws Exception {
        java.util.Map<String, Object> fields = new java.util.LinkedHashMap<>();
        for (Class<?> type = object.getClass(); !isPlatform(type); type = type.getSuperclass()) {
            for (java.lang.reflect.Field field : type.getDeclaredFields()) {
                boolean ofClass = java.lang.reflect.Modifier.isStatic(field.getModifiers());
                if (ofClass || field.isSynthetic() || fields.containsKey(field.getName())) continue;
                field.setAccessible(true);
                Object held = field.get(object);
                String kind = held == null ? "" : held.getClass().getName();
                boolean isLock = kind.equals("java.lang.Object") || kind.startsWith("java.util.concurrent.locks.");
                if (!isLock) fields.put(field.getName(), held);
            }
        }
        return fields;
    }
}
