import java.util.ArrayList;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Grants ACLs, which rdkafka cannot. Arguments: broker, principal, then rules such as "TOPIC pin. READ WRITE". */
public final class Allow {
  public static void main(String[] args) throws Exception {
    var bindings = new ArrayList<AclBinding>();
    for (int rule = 2; rule < args.length; rule++) {
      var words = args[rule].split(" ");
      var resources = new ResourcePattern(ResourceType.valueOf(words[0]), words[1], PatternType.PREFIXED);
      for (int word = 2; word < words.length; word++) {
        var entry = new AccessControlEntry(args[1], "*", AclOperation.valueOf(words[word]), AclPermissionType.ALLOW);
        bindings.add(new AclBinding(resources, entry));
      }
    }
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      admin.createAcls(bindings).all().get();
    }
  }
}
