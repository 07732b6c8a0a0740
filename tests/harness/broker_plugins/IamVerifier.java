import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/** The broker's side of AWS_MSK_IAM, for one secret key. The key's id is the user name. */
public class IamVerifier implements SaslServer {
    private static final String NAME = "AWS_MSK_IAM";
    private static final List<String> SIGNED = List.of("Action", "X-Amz-Algorithm", "X-Amz-Credential",
            "X-Amz-Date", "X-Amz-Expires", "X-Amz-Security-Token", "X-Amz-SignedHeaders");

    /** Naming this in a JAAS config makes the mechanism known. */
    public static class Module extends PlainLoginModule {
        static {
            var provider = new Provider(NAME, "1", NAME) {};
            provider.put("SaslServerFactory." + NAME, Factory.class.getName());
            Security.addProvider(provider);
        }
    }

    public static class Factory implements SaslServerFactory {
        public SaslServer createSaslServer(
                String mechanism, String protocol, String server, Map<String, ?> properties, CallbackHandler handler) {
            return new IamVerifier();
        }

        public String[] getMechanismNames(Map<String, ?> properties) {
            return new String[] {NAME};
        }
    }

    private String user;

    public byte[] evaluateResponse(byte[] token) throws SaslException {
        try {
            JsonNode payload = new ObjectMapper().readTree(token);
            var signedAt = Instant.from(DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX").parse(text(payload, "x-amz-date")));
            boolean valid = text(payload, "version").equals("2020_10_22")
                    && text(payload, "action").equals("kafka-cluster:Connect")
                    && text(payload, "host").equals("127.0.0.1")
                    && Duration.between(signedAt, Instant.now()).abs().toSeconds() < 900
                    && text(payload, "x-amz-signature").equals(signature(payload));
            if (!valid) throw new SaslAuthenticationException("Access denied");
            user = text(payload, "x-amz-credential").split("/")[0];
            return "{\"version\":\"2020_10_22\",\"request-id\":\"1\"}".getBytes(UTF_8);
        } catch (IOException | GeneralSecurityException failure) {
            throw new SaslException("not a payload", failure);
        }
    }

    private static String signature(JsonNode payload) throws GeneralSecurityException {
        var query = new StringJoiner("&");
        for (String key : SIGNED) {
            if (payload.has(key.toLowerCase())) {
                query.add(key + "=" + URLEncoder.encode(text(payload, key.toLowerCase()), UTF_8));
            }
        }
        String request = String.join("\n", "GET", "/", query.toString(), "host:" + text(payload, "host"), "", "host", sha256(""));
        String date = text(payload, "x-amz-date");
        String scope = date.substring(0, 8) + "/eu-west-3/kafka-cluster/aws4_request";
        byte[] key = ("AWS4" + System.getProperty("aws.secret")).getBytes(UTF_8);
        for (String part : scope.split("/")) key = hmac(key, part);
        return HexFormat.of().formatHex(hmac(key, String.join("\n", "AWS4-HMAC-SHA256", date, scope, sha256(request))));
    }

    private static String text(JsonNode payload, String key) {
        return payload.path(key).asText();
    }

    private static String sha256(String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        var mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    public String getMechanismName() { return NAME; }
    public boolean isComplete() { return user != null; }
    public String getAuthorizationID() { return user; }
    public Object getNegotiatedProperty(String name) { return null; }
    public byte[] wrap(byte[] bytes, int offset, int length) { throw new IllegalStateException(); }
    public byte[] unwrap(byte[] bytes, int offset, int length) { throw new IllegalStateException(); }
    public void dispose() {}
}
