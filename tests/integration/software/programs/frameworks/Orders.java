import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.TimeWindows;

/** A Streams application with a repartition, a window, and foreign-key joins with and without a name. */
class Orders {
    /** Writes one customer and one order, and returns what each of the three branches made of them. */
    static Map<String, String> run(Call call) throws Exception {
        try (var producer = call.producer()) {
            producer.send(new ProducerRecord<>(call.text("customers"), "c1", "Ada")).get();
            producer.send(new ProducerRecord<>(call.text("orders"), "o1", "c1")).get();
        }
        var results = new ConcurrentHashMap<String, String>();
        var done = new CompletableFuture<Void>();
        BiConsumer<String, String> report = (branch, result) -> {
            results.put(branch, result);
            if (results.size() == 3) {
                done.complete(null);
            }
        };

        var builder = new StreamsBuilder();
        KTable<String, String> customers = builder.table(call.text("customers"));
        KTable<String, String> orders = builder.table(call.text("orders"));
        // The changelog of so long a window is kept for longer than the recipes' cap.
        orders.toStream()
                .groupBy((order, customer) -> customer)
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofDays(60)))
                .count()
                .toStream()
                .foreach((window, count) -> report.accept("window", window.key() + "=" + count));
        orders.join(customers, (String customer) -> customer, (customer, name) -> name)
                .toStream()
                .foreach((order, name) -> report.accept("join", order + "=" + name));
        orders.join(customers, (String customer) -> customer, (customer, name) -> name, TableJoined.as("buyers"))
                .toStream()
                .foreach((order, name) -> report.accept("named join", order + "=" + name));

        try (var streams = new KafkaStreams(builder.build(), call.config())) {
            streams.setUncaughtExceptionHandler(failure -> {
                done.completeExceptionally(failure);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            done.get(Call.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            if (call.arguments().has("until_exists")) {
                waitForFile(Path.of(call.text("until_exists")));
            }
        }
        return results;
    }

    private static void waitForFile(Path file) throws InterruptedException {
        for (var deadline = Call.deadline(); !Files.exists(file) && Instant.now().isBefore(deadline); ) {
            Thread.sleep(Call.POLL.toMillis());
        }
    }
}
