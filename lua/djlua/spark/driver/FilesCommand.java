package djlua.spark;

import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/** Reads files for the coordinator: see FileServer. */
public final class FilesCommand implements Command {
    private static FileServer server;
    private static Broadcast<SerializableConfiguration> settings;

    /** Hadoop's, as the driver has them, for tasks. Null until a file has been asked for. */
    static Broadcast<SerializableConfiguration> settings() {
        return settings;
    }

    @Override
    public Message run(Message request, Driver driver) {
        if (server == null) {
            server = new FileServer(driver.context().hadoopConfiguration());
            settings = driver.context().broadcast(new SerializableConfiguration(driver.context().hadoopConfiguration()));
        }
        return server.answer(request);
    }
}
