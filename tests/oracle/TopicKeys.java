import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Prints, for every topic key, internal ones too, whether Kafka takes each of the arguments. */
public class TopicKeys {
  public static void main(String[] values) {
    for (var key : new TreeMap<>(LogConfig.configKeys()).values()) {
      var line = new StringBuilder(key.name + "\t" + key.validator + "\t");
      for (String value : values) line.append(takes(key, value) ? '1' : '0');
      System.out.println(line);
    }
  }

  private static boolean takes(ConfigDef.ConfigKey key, String value) {
    try {
      Object parsed = ConfigDef.parseType(key.name, value, key.type);
      if (key.validator != null) key.validator.ensureValid(key.name, parsed);
      return true;
    } catch (ConfigException refused) {
      return false;
    }
  }
}
