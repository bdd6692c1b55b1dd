/**
 * Added by tlafit: switches small changes to the code on, notes which were reached, and pauses threads.
 * Threads race on the flags here, since anything that ordered them could hide a race in the target.
 */
@SuppressWarnings({"all", "deprecation"})
final class TlafitTracerSwitches {
    private static final int IDS = 1 << 15;
    private static final long MUTANT = number("TLAFIT_TRACER_MUTANT");
    private static final long SEED = number("TLAFIT_SEED");
    private static final java.lang.String HITS = java.lang.System.getenv("TLAFIT_TRACER_HITS");
    private static final java.lang.String PAUSES = java.lang.System.getenv("TLAFIT_TRACER_PAUSES");
    private static final boolean[] SEEN = new boolean[IDS];
    private static final int[] ARRIVALS = new int[IDS];
    private static final byte[] SLEPT = new byte[IDS];

    private static long number(java.lang.String name) {
        java.lang.String text = java.lang.System.getenv(name);
        return text != null && text.matches("-?[0-9]{1,18}") ? java.lang.Long.parseLong(text) : 0;
    }

    private static void append(java.lang.String path, byte[] bytes) {
        if (path == null) return;
        try (java.io.OutputStream file = new java.io.FileOutputStream(path, true)) {
            file.write(bytes);
        } catch (java.io.IOException failure) {
            java.lang.System.err.println("tlafit: " + failure);
        }
    }

    private static boolean on(int id) {
        if (!SEEN[id % IDS]) {
            append(HITS, java.lang.Integer.toString(id).concat("\n").getBytes(java.nio.charset.StandardCharsets.UTF_8));
            SEEN[id % IDS] = true;
        }
        return id == MUTANT;
    }

    static boolean test(int site, boolean value) {
        on(site);
        return value ? !on(site + 1) : on(site + 2);
    }

    /** The overloads promote their operands as a comparison does. */
    static double order(int site, long left, long right, int tie) {
        return order(site, (double) java.lang.Long.compare(left, right), 0.0, tie);
    }

    static double order(int site, float left, float right, int tie) {
        return order(site, (double) left, (double) right, tie);
    }

    static double order(int site, double left, double right, int tie) {
        on(site);
        return left != right ? left - right : on(site + 1) ? tie : 0;
    }

    static boolean keeps(int site) {
        on(site);
        return !on(site + 1);
    }

    /** Like `keeps`, for an assignment that calls `assigned` when it is done. */
    static boolean assigns(int site) {
        on(site);
        return site + 1 != MUTANT || !on(site + 1);
    }

    static void assigned(int site, java.lang.Object before, java.lang.Object after) {
        boolean isBoxed = before instanceof java.lang.Number && before.getClass().getName().startsWith("java.lang.");
        if (isBoxed ? !before.equals(after) : before != after) on(site + 1);
    }

    static void pause(int site, int oneIn, int mostMicros, int budget) {
        int slot = site % IDS;
        if (PAUSES == null || SLEPT[slot] >= 40) return;
        long draw = (SEED << 40) + ((long) site << 20) + ++ARRIVALS[slot];
        for (int round = 0; round < 3; round++) draw = (draw ^ draw >>> 31) * 0x9e3779b97f4a7c15L;
        if ((draw >>> 48) % oneIn != 0 || java.lang.Thread.activeCount() < 2) return;
        if (java.lang.Thread.holdsLock(("tlafit " + java.lang.Thread.currentThread().getId()).intern())) return;
        SLEPT[slot]++;
        if (new java.io.File(PAUSES).length() >= budget) return;
        int micros = (int) ((draw >>> 16) % mostMicros);
        append(PAUSES, new byte[micros / 1000 + 1]);
        try {
            // Parking could use up a permit that the target's own code is about to wait for.
            java.lang.Thread.sleep(micros / 1000, micros % 1000 * 1000);
        } catch (java.lang.InterruptedException interrupt) {
            java.lang.Thread.currentThread().interrupt();
        }
    }
}
