import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.kafka.common.security.plain.internals.PlainServerCallbackHandler;

/** Checks a PLAIN password against the user's file, which a test may change. */
public class FilePasswords extends PlainServerCallbackHandler {
    @Override
    protected boolean authenticate(String user, char[] password) throws IOException {
        var file = Path.of(System.getProperty("passwords"), user);
        return Files.exists(file) && Arrays.equals(Files.readString(file).toCharArray(), password);
    }
}
