package tlafit;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import tla2sany.xml.XMLExporter;
import util.ToolIO;

/** Parses the request's {@code module}, prints SANY's messages, and writes the tree as XML to its {@code product}. */
public final class SanyJob implements Launcher.Job {
  @Override
  public int run(Json request, Consumer<Object> reply) throws Exception {
    ToolIO.setUserDir(request.text("folder"));
    // Without -o the exporter fetches a schema over HTTP.
    String[] flags = {"-o", request.text("module") + ".tla"};
    File product = new File(request.text("folder"), request.text("product"));
    try (PrintStream xml = new PrintStream(new BufferedOutputStream(new FileOutputStream(product)), false, "UTF-8")) {
      System.setOut(xml);
      try {
        // From 1.8.0 on, `main` ends the JVM. `run` does its work, and writes the tree where messages used to go.
        Method run = XMLExporter.class.getMethod("run", String[].class);
        ToolIO.out = xml;
        return (Integer) run.invoke(null, (Object) flags);
      } catch (NoSuchMethodException older) {
        XMLExporter.main(flags);
        return 0;
      }
    }
  }
}
