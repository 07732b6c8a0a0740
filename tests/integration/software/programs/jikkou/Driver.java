import io.streamthoughts.jikkou.core.ReconciliationContext;
import io.streamthoughts.jikkou.core.ReconciliationMode;
import io.streamthoughts.jikkou.core.config.Configuration;
import io.streamthoughts.jikkou.core.extension.ClassExtensionAliasesGenerator;
import io.streamthoughts.jikkou.core.extension.DefaultExtensionDescriptorFactory;
import io.streamthoughts.jikkou.core.extension.DefaultExtensionFactory;
import io.streamthoughts.jikkou.core.extension.DefaultExtensionRegistry;
import io.streamthoughts.jikkou.core.io.Jackson;
import io.streamthoughts.jikkou.core.io.ResourceLoader;
import io.streamthoughts.jikkou.core.io.reader.ResourceReaderFactory;
import io.streamthoughts.jikkou.core.resource.DefaultResourceRegistry;
import io.streamthoughts.jikkou.runtime.JikkouContext;
import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.TreeMap;

/** Does what `jikkou apply` does, through Jikkou's own API. */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        Call.serve(Driver::apply);
    }

    /** Applies the YAML in `file`. Returns OK, CHANGED or FAILED for each topic, then any errors. */
    private static Map<String, String> apply(Call call) {
        var config = Configuration.of("kafka.client", call.settings("config"));
        var registry = new DefaultExtensionRegistry(
                new DefaultExtensionDescriptorFactory(), new ClassExtensionAliasesGenerator());
        var extensions = new DefaultExtensionFactory(registry, config);
        try (var api = new JikkouContext(config, extensions, new DefaultResourceRegistry()).createApi()) {
            var loader = new ResourceLoader(new ResourceReaderFactory(Jackson.YAML_OBJECT_MAPPER));
            var topics = loader.load(new ByteArrayInputStream(call.text("file").getBytes()));
            var context = ReconciliationContext.builder().dryRun(false).build();
            var statuses = new TreeMap<String, String>();
            for (var result : api.reconcile(topics, ReconciliationMode.FULL, context).results()) {
                var status = result.status() + (result.isFailed() ? " " + result.errors() : "");
                statuses.put(result.change().getMetadata().getName(), status);
            }
            return statuses;
        }
    }
}
