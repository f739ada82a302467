import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs each scene of {@link Guest} in a JVM of its own. */
class GuestTest {
  @Test
  void aRedeployedJarLeavesNoLoaderOrThread() throws IOException, InterruptedException {
    run("redeploy");
  }

  @Test
  void manyThreadsCopyWithLittleDirectMemory() throws IOException, InterruptedException {
    run("threads", "-XX:MaxDirectMemorySize=8m");
  }

  @Test
  void garbageEndsWithFewFullCollections() throws IOException, InterruptedException {
    run("garbage", "-XX:+UseG1GC", "-Xmx1g");
  }

  private static void run(String scene, String... options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(Arrays.asList(options));
    command.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path"), "Guest", scene));
    assertEquals(0, new ProcessBuilder(command).inheritIO().start().waitFor());
  }
}
