package tlafit;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.rmi.server.RMISocketFactory;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs SANY and TLC jobs, one for each line of standard input, and ends when that input does.
 *
 * <p>A job is its URL-encoded arguments, separated by spaces. The launcher's own lines start with the tag that it was
 * given, which a spec cannot know: {@code TAG progress JSON} and {@code TAG done EXIT_CODE REUSABLE}.
 */
public final class Launcher {
  private static final long PROGRESS_INTERVAL_MS = 500;
  private static final long STACK_BYTES = 64L << 20;
  private static final int FAILED = 255;
  private static final int MAX_LEFT_THREADS = 60;
  private static final Map<String, ClassFile> CLASS_FILES = new ConcurrentHashMap<>();

  private record ClassFile(byte[] bytes, CodeSource source) {}

  /** One run of a tool. It is loaded beside the tool's classes, which the launcher itself never names. */
  public interface Job {
    int run(String[] args) throws Exception;

    /** The counts so far, as JSON. Called from another thread. */
    String progress();

    /** Lets go of what would keep the job's classes in memory. */
    void release() throws Exception;
  }

  public static void main(String[] args) throws Exception {
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
    // Without this, the thread that reads standard input would keep a broken launcher alive and silent.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      out.println(error);
      Runtime.getRuntime().halt(FAILED);
    });
    RMISocketFactory.setSocketFactory(new NoSockets());
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    new Thread(() -> readUntilEnd(lines)).start();

    // The first job uses the application's loader, whose classes are in the class-data archive.
    for (ClassLoader loader = Launcher.class.getClassLoader(); ; loader = new FreshLoader()) {
      String[] words = Arrays.stream(lines.take().split(" "))
          .map(word -> URLDecoder.decode(word, StandardCharsets.UTF_8))
          .toArray(String[]::new);
      System.setOut(out);
      System.setErr(out);
      run(loader, words, args[0], out);
      if (loader instanceof FreshLoader fresh) fresh.close();
    }
  }

  private static void readUntilEnd(BlockingQueue<String> lines) {
    try {
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().forEach(lines::add);
    } finally {
      System.exit(0);
    }
  }

  private static void run(ClassLoader loader, String[] words, String tag, PrintStream out) throws Exception {
    Job job = (Job) loader.loadClass("tlafit." + words[0]).getConstructor().newInstance();
    int[] exitCode = {FAILED};
    Runnable work = () -> {
      try {
        exitCode[0] = job.run(Arrays.copyOfRange(words, 1, words.length));
      } catch (Throwable error) {
        out.println(error);
      }
    };
    Thread thread = new Thread(null, work, "job", STACK_BYTES);
    thread.setContextClassLoader(loader);
    thread.start();
    boolean running;
    do {
      thread.join(PROGRESS_INTERVAL_MS);
      running = thread.isAlive();
      out.println(tag + " progress " + job.progress());
    } while (running);
    out.println(tag + " done " + exitCode[0] + " " + isReusableAfter(job));
  }

  /** Failed jobs leave idle threads behind, and a heap that has grown does not shrink. */
  private static boolean isReusableAfter(Job job) {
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
