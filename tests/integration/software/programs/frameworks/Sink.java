import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** A connector that puts each value in a queue. */
public class Sink extends SinkConnector {
    static final BlockingQueue<String> values = new LinkedBlockingQueue<>();

    public String version() {
        return "1";
    }

    public ConfigDef config() {
        return new ConfigDef();
    }

    public void start(Map<String, String> config) {}

    public void stop() {}

    public Class<? extends Task> taskClass() {
        return Reader.class;
    }

    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(Map.of());
    }

    public static class Reader extends SinkTask {
        public String version() {
            return "1";
        }

        public void start(Map<String, String> config) {}

        public void stop() {}

        public void put(Collection<SinkRecord> records) {
            records.forEach(record -> values.add(record.value().toString()));
        }
    }
}
