package gpuemit;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Loads the native libraries that the jar carries or, failing that, installed ones. */
final class NativeLibraries {
  private static final String PLATFORM =
      System.getProperty("os.name") + "-" + System.getProperty("os.arch");

  private NativeLibraries() {}

  static void load() {
    String parent = System.getProperty("gpuemit.tmpdir", System.getProperty("java.io.tmpdir"));
    try {
      unpackAndLoad(Paths.get(parent));
    } catch (IOException | UnsatisfiedLinkError ownFailure) {
      try {
        System.loadLibrary("gpuemit_java");
      } catch (UnsatisfiedLinkError installedFailure) {
        UnsatisfiedLinkError failure =
            new UnsatisfiedLinkError("gpuemit cannot load itself through " + parent + " ("
                + ownFailure + "). Set gpuemit.tmpdir to a folder that allows writing "
                + "and execution, or put libgpuemit_java.so on java.library.path.");
        failure.addSuppressed(installedFailure);
        throw failure;
      }
    }
  }

  private static void unpackAndLoad(Path parent) throws IOException {
    try (InputStreamReader index = new InputStreamReader(open("index"), StandardCharsets.UTF_8)) {
      String[] names = new BufferedReader(index).lines().toArray(String[] ::new);
      Path folder = Files.createTempDirectory(parent, "gpuemit").toAbsolutePath();
      try {
        for (String name : names) {
          try (InputStream library = open(name)) {
            Files.copy(library, folder.resolve(name));
          }
        }
        // It finds the others beside itself.
        System.load(folder.resolve("libgpuemit_java.so").toString());
      } finally {
        for (String name : names) Files.deleteIfExists(folder.resolve(name));
        Files.delete(folder);
      }
    }
  }

  private static InputStream open(String name) {
    InputStream file = NativeLibraries.class.getResourceAsStream(PLATFORM + "/" + name);
    if (file == null)
      throw new UnsatisfiedLinkError("this gpuemit jar is not for " + PLATFORM);
    return file;
  }
}
