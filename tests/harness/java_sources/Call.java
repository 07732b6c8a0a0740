import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A scenario's arguments. `config` holds the settings of its clients. */
record Call(JsonNode arguments) {
    static final Duration PATIENCE = Duration.ofSeconds(90);
    static final Duration POLL = Duration.ofMillis(100);

    interface Scenario {
        Object run(Call call) throws Exception;
    }

    /** Runs one call per line of JSON on stdin and answers on stdout, so tests share one JVM. */
    static void serve(Scenario scenario) throws IOException {
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            var answer = new HashMap<String, Object>();
            try {
                answer.put("result", scenario.run(new Call(json.readTree(line))));
            } catch (Exception failure) {
                var trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                answer.put("error", trace.toString());
            }
            System.out.println(json.writeValueAsString(answer));
        }
        Runtime.getRuntime().halt(0);
    }

    String text(String name) {
        return arguments.required(name).asText();
    }

    int number(String name) {
        return arguments.required(name).asInt();
    }

    List<String> texts(String name) {
        var texts = new ArrayList<String>();
        arguments.required(name).forEach(item -> texts.add(item.asText()));
        return texts;
    }

    Map<String, String> settings(String name) {
        var settings = new HashMap<String, String>();
        for (var entry : arguments.required(name).properties()) {
            settings.put(entry.getKey(), entry.getValue().asText());
        }
        return settings;
    }

    Properties config() {
        var config = new Properties();
        config.putAll(settings("config"));
        return config;
    }

    KafkaProducer<String, String> producer() {
        return new KafkaProducer<>(config(), new StringSerializer(), new StringSerializer());
    }

    KafkaConsumer<String, String> consumer() {
        var config = config();
        config.put("auto.offset.reset", "earliest");
        return new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    }

    static Instant deadline() {
        return Instant.now().plus(PATIENCE);
    }
}
