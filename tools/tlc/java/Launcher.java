package tlafit;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.rmi.server.RMISocketFactory;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * Answers requests, one for each line of JSON on standard input, and ends when that input does.
 *
 * <p>A request names the class of its {@code job}, the {@code folder} with its files and its {@code timeoutMs}. With
 * {@code resume} it goes to the job that answered last, and otherwise to a new one. The launcher's own lines are a tag
 * that a spec cannot know, a kind and JSON: any number of {@code reply} and {@code progress}, and then {@code done}.
 * Every other line is something that the job printed.
 */
public final class Launcher {
  private static final long PROGRESS_INTERVAL_MS = 500;
  private static final long STACK_BYTES = 64L << 20;
  private static final int FAILED = 255;
  private static final int MAX_LEFT_THREADS = 60;
  private static final Map<String, ClassFile> CLASS_FILES = new ConcurrentHashMap<>();

  private record ClassFile(byte[] bytes, CodeSource source) {}

  /** One use of the tools. It is loaded beside the tools' classes, which the launcher itself never names. */
  public interface Job {
    /** Returns an exit code. {@code reply} takes what {@link Json} can write. */
    int run(Json request, Consumer<Object> reply) throws Exception;

    /** How far it has come. Called from another thread. */
    default Map<String, Object> progress() {
      return Map.of();
    }

    /** Lets go of what would keep the job's classes in memory. */
    default void release() throws Exception {}
  }

  private final OutputStream buffer = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
  private final PrintStream out = new PrintStream(buffer, true, StandardCharsets.UTF_8);
  private final String tag;
  private Job job;

  private Launcher(String tag) {
    this.tag = tag;
  }

  public static void main(String[] args) throws Exception {
    Launcher launcher = new Launcher(args[0]);
    // Without this, the thread that reads standard input would keep a broken launcher alive and silent.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      launcher.out.println(error);
      Runtime.getRuntime().halt(FAILED);
    });
    RMISocketFactory.setSocketFactory(new NoSockets());
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    new Thread(() -> readUntilEnd(lines)).start();
    while (true) launcher.answer(Json.parse(lines.take()));
  }

  private static void readUntilEnd(BlockingQueue<String> lines) {
    try {
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().forEach(lines::add);
    } finally {
      System.exit(0);
    }
  }

  private void load(String name) throws Exception {
    if (job != null && job.getClass().getClassLoader() instanceof FreshLoader used) used.close();
    // The first job uses the application's loader, whose classes are in the class-data archive.
    ClassLoader loader = job == null ? Launcher.class.getClassLoader() : new FreshLoader();
    job = (Job) loader.loadClass("tlafit." + name).getConstructor().newInstance();
  }

  /** An evaluation cannot be interrupted, so a job that is late is left running, in a JVM that takes no other. */
  private void answer(Json request) throws Exception {
    long deadline = System.currentTimeMillis() + request.number("timeoutMs");
    System.setOut(out);
    System.setErr(out);
    if (!request.flag("resume")) load(request.text("job"));
    int[] exitCode = {FAILED};
    Runnable work = () -> {
      try {
        exitCode[0] = job.run(request, reply -> send("reply", reply));
      } catch (Throwable error) {
        out.println(error);
      }
    };
    Thread thread = new Thread(null, work, "job", STACK_BYTES);
    thread.setContextClassLoader(job.getClass().getClassLoader());
    thread.start();
    boolean running;
    do {
      thread.join(Math.max(1, Math.min(PROGRESS_INTERVAL_MS, deadline - System.currentTimeMillis())));
      running = thread.isAlive();
      send("progress", job.progress());
      out.flush();
    } while (running && System.currentTimeMillis() < deadline);
    send("done", running ? Map.of("late", true) : Map.of("exitCode", exitCode[0], "reusable", isReusable()));
    out.flush();
  }

  /** Writes past {@code out}, which would flush after each of a replay's many replies. */
  private void send(String kind, Object value) {
    String line = Json.write(value, new StringBuilder(tag).append(' ').append(kind).append(' ')) + "\n";
    try {
      buffer.write(line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException closed) {
      throw new UncheckedIOException(closed);
    }
  }

  /** Failed jobs leave idle threads behind, and a heap that has grown does not shrink. */
  private boolean isReusable() {
    try {
      job.release();
    } catch (Exception | LinkageError error) {
      return false;
    }
    Runtime runtime = Runtime.getRuntime();
    return Thread.activeCount() < MAX_LEFT_THREADS && runtime.totalMemory() < runtime.maxMemory() / 2;
  }

  /** TLC keeps its state in static fields, so a job that shared classes with an earlier one could pass wrongly. */
  private static final class FreshLoader extends URLClassLoader {
    FreshLoader() throws IOException {
      super(classPath(), ClassLoader.getPlatformClassLoader());
    }

    private static URL[] classPath() throws IOException {
      String[] paths = System.getProperty("java.class.path").split(File.pathSeparator);
      URL[] urls = new URL[paths.length];
      for (int i = 0; i < paths.length; i++) urls[i] = new File(paths[i]).toURI().toURL();
      return urls;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (name.equals(Job.class.getName())) return Job.class;
      if (name.equals(Json.class.getName())) return Json.class;
      ClassFile file = CLASS_FILES.computeIfAbsent(name, this::read);
      if (file == null) throw new ClassNotFoundException(name);
      return defineClass(name, file.bytes(), 0, file.bytes().length, file.source());
    }

    private ClassFile read(String name) {
      URL url = findResource(name.replace('.', '/') + ".class");
      if (url == null) return null;
      try (InputStream in = url.openStream()) {
        URL jar = ((JarURLConnection) url.openConnection()).getJarFileURL();
        return new ClassFile(in.readAllBytes(), new CodeSource(jar, (CodeSigner[]) null));
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }
}
