import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerExtensionsValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler;

/** Makes a broker refuse a client without two SASL extensions, as Confluent Cloud does. */
public final class RequireExtensions extends OAuthBearerUnsecuredValidatorCallbackHandler {
  private static final Map<String, String> REQUIRED = Map.of("logicalCluster", "lkc-1", "identityPoolId", "pool-2");

  @Override
  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    if (callbacks[0] instanceof OAuthBearerExtensionsValidatorCallback extensions
        && !extensions.inputExtensions().map().equals(REQUIRED)) {
      extensions.error("logicalCluster", "is missing");
    } else {
      super.handle(callbacks);
    }
  }
}
