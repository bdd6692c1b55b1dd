/** Added by tlafit: logs the values that probes read. Java 7, with no imports, since it ends a probed file. */
@SuppressWarnings({"all", "deprecation"})
final class TlafitTracer {
    private static final int MAX_DEPTH = 24;
    private static final int MAX_LENGTH = 256 * 1024;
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

    private TlafitTracer() {}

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
        StringBuilder payload = new StringBuilder();
        value(payload, values, 0);
        OF_THREAD.get().append(tag, payload);
    }

    static void fault(String tag, Throwable fault) {
        OF_THREAD.get().append(tag, text(new StringBuilder(), fault.toString()));
    }

    private void append(String tag, StringBuilder payload) {
        String caller = new Throwable().getStackTrace()[2].getFileName();
        String record = PID + " " + thread + " " + writer + ":" + count++ + " " + System.nanoTime() + " "
            + tag + " " + (caller == null ? "" : caller) + "\t" + payload;
        int check = 0x811c9dc5;
        for (byte part : utf8(KEY + record)) check = (check ^ (part & 0xff)) * 0x01000193;
        try {
            if (file != null) file.write(utf8((check & 0xffffffffL) + " " + record + "\n"));
        } catch (java.io.IOException failure) {
            System.err.println("tlafit: " + failure);
        }
    }

    private static byte[] utf8(String text) {
        return text.getBytes(java.nio.charset.StandardCharsets.UTF_8);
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

    private static StringBuilder text(StringBuilder out, String text) {
        out.append('"');
        for (char letter : text.toCharArray()) {
            if (letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\') out.append(letter);
            else out.append('\\').append('u').append(Integer.toHexString(0x10000 | letter).substring(1));
        }
        return out.append('"');
    }

    private static void value(StringBuilder out, Object value, int depth) throws Exception {
        if (depth > MAX_DEPTH || out.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                "the value is cyclic, too deep or too large: record only the parts that the spec needs");
        }
        if (value == null || value instanceof Boolean) out.append(value);
        else if (value instanceof java.util.concurrent.atomic.AtomicBoolean) out.append(value);
        else if (value instanceof Number && value.toString().matches("-?[0-9][0-9.E+-]*")) out.append(value);
        else if (value instanceof Enum) text(out, ((Enum<?>) value).name());
        else if (value instanceof CharSequence) text(out, value.toString());
        else if (value instanceof Throwable) text(out, value.getClass().getSimpleName());
        else if (value instanceof byte[]) binary(out, (byte[]) value);
        else if (value instanceof java.nio.ByteBuffer) binary(out, remaining((java.nio.ByteBuffer) value));
        else if (value instanceof java.util.Map) map(out, (java.util.Map<?, ?>) value, depth);
        else if (value instanceof java.util.Map.Entry) {
            java.util.Map.Entry<?, ?> entry = (java.util.Map.Entry<?, ?>) value;
            list(out, new Object[] {entry.getKey(), entry.getValue()}, depth);
        } else if (value instanceof java.util.Set) {
            list(out.append("{\"$set\":"), ((java.util.Set<?>) value).toArray(), depth).append('}');
        } else if (value instanceof java.util.Collection) list(out, ((java.util.Collection<?>) value).toArray(), depth);
        else if (value.getClass().isArray()) list(out, value, depth);
        else if (value instanceof java.util.concurrent.atomic.AtomicReference) {
            value(out, ((java.util.concurrent.atomic.AtomicReference<?>) value).get(), depth + 1);
        } else if (value.getClass().getName().equals("java.util.Optional")) {
            value(out, value.getClass().getMethod("orElse", Object.class).invoke(value, (Object) null), depth + 1);
        } else if (isPlatform(value.getClass())) text(out, value.toString());
        else record(out, fields(value), depth);
    }

    private static boolean isPlatform(Class<?> type) {
        return type.getName().startsWith("java.") || type.getClassLoader() == null;
    }

    private static byte[] remaining(java.nio.ByteBuffer buffer) {
        byte[] content = new byte[buffer.remaining()];
        buffer.duplicate().get(content);
        return content;
    }

    private static void binary(StringBuilder out, byte[] content) {
        StringBuilder hex = new StringBuilder("0x");
        boolean printable = true;
        for (byte part : content) {
            printable &= part >= ' ' && part <= '~';
            hex.append(Integer.toHexString(0x100 | (part & 0xff)).substring(1));
        }
        text(out, printable ? new String(content, java.nio.charset.StandardCharsets.US_ASCII) : hex.toString());
    }

    private static StringBuilder list(StringBuilder out, Object array, int depth) throws Exception {
        out.append('[');
        for (int i = 0; i < java.lang.reflect.Array.getLength(array); i++) {
            value(i > 0 ? out.append(',') : out, java.lang.reflect.Array.get(array, i), depth + 1);
        }
        return out.append(']');
    }

    /** Map.of with names for keys is how a helper spells a record. */
    private static void map(StringBuilder out, java.util.Map<?, ?> map, int depth) throws Exception {
        boolean literal = !map.isEmpty() && map.getClass().getName().startsWith("java.util.ImmutableCollections");
        for (Object key : map.keySet()) literal &= key instanceof String;
        if (literal) record(out, new java.util.TreeMap<Object, Object>(map), depth);
        else list(out.append("{\"$map\":"), map.entrySet().toArray(), depth).append('}');
    }

    private static void record(StringBuilder out, java.util.Map<?, ?> fields, int depth) throws Exception {
        String separator = "";
        out.append('{');
        for (java.util.Map.Entry<?, ?> field : fields.entrySet()) {
            value(text(out.append(separator), field.getKey().toString()).append(':'), field.getValue(), depth + 1);
            separator = ",";
        }
        out.append('}');
    }

    private static java.util.Map<String, Object> fields(Object object) throws Exception {
        java.util.Map<String, Object> fields = new java.util.LinkedHashMap<>();
        for (Class<?> type = object.getClass(); !isPlatform(type); type = type.getSuperclass()) {
            for (java.lang.reflect.Field field : type.getDeclaredFields()) {
                boolean ofClass = java.lang.reflect.Modifier.isStatic(field.getModifiers());
                if (ofClass || field.isSynthetic() || fields.containsKey(field.getName())) continue;
                field.setAccessible(true);
                Object held = field.get(object);
                if (!isLock(held)) fields.put(field.getName(), held);
            }
        }
        return fields;
    }

    private static boolean isLock(Object held) {
        return held != null
            && (held.getClass() == Object.class || held.getClass().getName().startsWith("java.util.concurrent.locks."));
    }
}
