package tlafit;

import java.io.File;
import util.SimpleFilenameToStream;
import util.ToolIO;

/** Finds a job's modules in its folder, and leaves their Java to the job's class loader. */
public final class Modules extends SimpleFilenameToStream {
  public static Modules of(Json request) {
    ToolIO.setUserDir(request.text("folder"));
    return new Modules();
  }

  /** Given any file for a class, TLC 1.8.0 would take it from the application's loader, which holds another job's. */
  @Override
  public File resolve(String name, boolean isModule) {
    return name.endsWith(".class") ? null : super.resolve(name, isModule);
  }
}
