import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/** Starts HDFS and YARN in this JVM, runs the command in the arguments, and ends with its status. */
public class MiniCluster {
  private static final String[] SITES = {"core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml"};
  private static volatile Process command;

  public static void main(String[] arguments) {
    PrintStream terminal = System.err;
    File work = new File(System.getProperty("work"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(work)));
    try {
      System.setErr(new PrintStream(new File(work, "cluster.log")));
      System.setOut(System.err);
      start(work);
      command = new ProcessBuilder(arguments).inheritIO().start();
      System.exit(command.waitFor());
    } catch (Throwable error) {
      terminal.println("mini-cluster: " + error);
      System.exit(1);
    }
  }

  /** The site files are those of the Docker cluster; only what must differ is set here. */
  private static void start(File work) throws Exception {
    Configuration conf = new Configuration();
    for (String site : SITES) {
      conf.addResource(new File(System.getProperty("site"), site).toURI().toURL());
    }
    conf.set("hadoop.tmp.dir", work + "/tmp");
    conf.set("fs.defaultFS", "hdfs://localhost:0");
    conf.set("dfs.namenode.http-address", "localhost:0");
    conf.set("yarn.resourcemanager.hostname", "localhost");
    conf.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", conf.get("yarn.nodemanager.resource.memory-mb"));
    conf.set("yarn.nodemanager.log-dirs", work + "/logs");
    conf.setBoolean("yarn.log-aggregation-enable", false);
    conf.setBoolean("yarn.is.minicluster", true);
    String java = System.getenv("MINI_CLUSTER_JAVA");
    conf.set("yarn.app.mapreduce.am.admin-command-opts", java + " -XX:TieredStopAtLevel=1 " + System.getProperty("agent"));
    conf.set("mapreduce.admin.map.child.java.opts", java);
    conf.set("mapreduce.admin.reduce.child.java.opts", java);
    conf.set("mapreduce.application.classpath", System.getProperty("java.class.path").replace(File.pathSeparator, ","));

    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File(work, "hdfs")).build();
    hdfs.waitActive();
    MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 1);
    yarn.init(conf);
    yarn.start();
    // Each gets every setting, since Hadoop reads a file of defaults between one and the next.
    for (String site : SITES) {
      try (var file = new FileOutputStream(new File(System.getenv("HADOOP_CONF_DIR"), site))) {
        yarn.getConfig().writeXml(file);
      }
    }
  }

  /** Nothing in the cluster is worth an orderly end, which takes many seconds. */
  private static void stop(File work) {
    try {
      // After Ctrl-C the command may still need the cluster to tidy up.
      if (command != null && !command.waitFor(10, TimeUnit.SECONDS)) {
        command.destroy();
      }
    } catch (InterruptedException ignored) {
      // The rest must still be stopped.
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    FileUtil.fullyDelete(work);
  }
}
