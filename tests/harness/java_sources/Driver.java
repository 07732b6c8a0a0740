import java.util.HashMap;
import java.util.Map;

/** The scenarios of Kafka's own clients. */
public class Driver {
    private static final Map<String, Load> loads = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        Call.serve(Driver::run);
    }

    private static Object run(Call call) throws Exception {
        return switch (call.text("scenario")) {
            case "produce" -> Scenarios.produce(call);
            case "consume" -> Scenarios.consume(call);
            case "share" -> Scenarios.share(call);
            case "reassign" -> Scenarios.reassign(call);
            case "count_words" -> WordCount.run(call);
            case "start_load" -> loads.put(call.text("topic"), new Load(call));
            case "load_progress" -> loads.get(call.text("topic")).progress();
            case "stop_sending" -> loads.get(call.text("topic")).stopSending();
            case "end_load" -> loads.remove(call.text("topic")).end();
            default -> throw new IllegalArgumentException("no such scenario: " + call);
        };
    }
}
