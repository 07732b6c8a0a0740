import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Field;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;

/** Fills any of Kafka's schemas, giving each field a value of its own so that a swap shows. */
final class Sample {
  enum Shape {
    /** No nulls, every known tag, and an unknown tag in every struct. */
    FULL,
    /** Null wherever that is allowed, no tags, and the placeholder for every address. */
    NULLS,
    /** Empty lists, and so no endpoints. */
    EMPTY
  }

  static final String TAGS = "_tagged_fields";
  static final int UNKNOWN_TAG = 50;

  private final Shape shape;
  private final int longListDepth;
  private final boolean readdressed;
  private int serial;
  private int booleans;

  /** Lists down to `longListDepth` have two entries. `readdressed` changes only the addresses. */
  Sample(Shape shape, int longListDepth, boolean readdressed) {
    this.shape = shape;
    this.longListDepth = longListDepth;
    this.readdressed = readdressed;
  }

  Struct struct(Schema schema, int depth) {
    Struct struct = new Struct(schema);
    for (BoundField field : schema.fields()) struct.set(field, value(field.def.type, depth));
    String id = struct.hasField("broker_id") ? "broker_id" : "node_id";
    if (struct.hasField(id) && struct.hasField("host")) {
      int node = shape == Shape.NULLS ? -1 : serial;
      struct.set(id, node);
      struct.set("host", node < 0 ? "" : readdressed ? "proxy" : "broker-" + node + ".internal");
      struct.set("port", node < 0 ? -1 : readdressed ? 20000 + node : 9092);
    }
    return struct;
  }

  private Object value(Type type, int depth) {
    if (type instanceof TaggedFields tagged)
      return tags(tagged, depth);
    if (shape == Shape.NULLS && type.isNullable())
      return null;
    if (type instanceof Schema schema)
      return struct(schema, depth);
    if (type.isArray()) {
      Type entry = type.arrayElementType().orElseThrow();
      boolean isLong = shape == Shape.FULL && (depth < longListDepth || !(entry instanceof Schema));
      Object[] entries = new Object[shape == Shape.EMPTY ? 0 : isLong ? 2 : 1];
      for (int i = 0; i < entries.length; i++) entries[i] = value(entry, depth + 1);
      return entries;
    }
    serial++;
    return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
      case "BOOLEAN" -> booleans++ % 3 == shape.ordinal();
      case "INT8" -> (byte) - serial;
      case "INT16" -> (short) (300 + serial);
      case "UINT16" -> 40000 + serial;
      case "INT32" -> 70000 + serial;
      case "INT64" -> 5000000000L + serial;
      case "FLOAT64" -> serial + 0.5;
      case "UUID" -> new Uuid(0x0102030405060708L, serial);
      case "STRING" -> "\u00e9" + serial;
      case "BYTES" -> ByteBuffer.wrap(("b" + serial).getBytes(StandardCharsets.UTF_8));
      case "RECORDS" -> records(type, serial % 3 == 0 ? 130 : 9);
      default -> throw new IllegalArgumentException("no sample of " + type);
    };
  }

  private Map<Integer, Object> tags(TaggedFields known, int depth) {
    Map<Integer, Object> tags = new TreeMap<>();
    if (shape != Shape.FULL)
      return tags;
    new TreeMap<>(knownTags(known)).forEach((tag, field) -> tags.put(tag, value(field.type, depth)));
    tags.put(UNKNOWN_TAG, new RawTaggedField(UNKNOWN_TAG, new byte[] {(byte) ++serial}));
    return tags;
  }

  /** Kafka 3.9 has no accessor for these. */
  @SuppressWarnings("unchecked")
  private static Map<Integer, Field> knownTags(TaggedFields section) {
    try {
      var member = TaggedFields.class.getDeclaredField("fields");
      member.setAccessible(true);
      return (Map<Integer, Field>) member.get(section);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  /** The records class has moved between releases, so its type is asked to read one. */
  private static Object records(Type type, int size) {
    ByteBuffer buffer = ByteBuffer.allocate(size + 4);
    if (type.toString().contains("COMPACT")) {
      new ByteBufferAccessor(buffer).writeUnsignedVarint(size + 1);
    } else {
      buffer.putInt(size);
    }
    for (int i = 0; i < size; i++) buffer.put((byte) 0xdd);
    return type.read(buffer.flip());
  }

  /** A tag section shows as the payload of its unknown tag, or as null. */
  static String json(Object value) {
    List<String> parts = new ArrayList<>();
    if (value instanceof Struct struct) {
      for (BoundField field : struct.schema().fields()) {
        String name = field.def.name.equals(TAGS) ? "tags" : field.def.name;
        parts.add(json(name) + ":" + json(struct.get(field)));
      }
      return "{" + String.join(",", parts) + "}";
    }
    if (value instanceof Object[] entries) {
      for (Object entry : entries) parts.add(json(entry));
      return "[" + String.join(",", parts) + "]";
    }
    if (value instanceof Map<?, ?> tags)
      return json(tags.get(UNKNOWN_TAG));
    if (value instanceof RawTaggedField tag)
      return json(HexFormat.of().formatHex(tag.data()));
    if (value instanceof Uuid id) {
      return json(
          "%016x%016x".formatted(id.getMostSignificantBits(), id.getLeastSignificantBits()));
    }
    if (value instanceof ByteBuffer bytes) {
      return json(new String(bytes.array(), StandardCharsets.UTF_8));
    }
    if (value instanceof String text)
      return '"' + text.replace("\u00e9", "\\u00e9") + '"';
    return String.valueOf(value);
  }
}
