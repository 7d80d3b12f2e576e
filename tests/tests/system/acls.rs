//! A missing ACL is named in the log and by the readiness check, and granting it is enough to recover.

use local_services::reserve_port;
use system_tests::views::{TOPIC, event};
use system_tests::{Broker, BrokerOptions, Deployment, shared_postgres};
use uuid::Uuid;

/// Whoever signs in is the user `pin`, who may do nothing at first. The tests' own client may do everything.
pub(crate) const BROKER_WITH_ACLS: &[&str] = &[
    "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
    "sasl.enabled.mechanisms=PLAIN",
    "listener.name.sasl_plaintext.plain.sasl.jaas.config=\
     org.apache.kafka.common.security.plain.PlainLoginModule required user_pin=\"secret\";",
    "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users=User:ANONYMOUS",
];

pub(crate) fn sign_in(deployment: &mut Deployment, brokers: &str) {
    let login =
        "security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=pin\nsasl.password=secret";
    deployment.set("PIN_KAFKA_BROKERS", brokers);
    deployment.set_kafka_properties(login);
}

#[tokio::test]
async fn each_missing_acl_is_named_until_it_is_granted() {
    let address = format!("127.0.0.1:{}", reserve_port().unwrap());
    let broker = Broker::start_with(BrokerOptions {
        listeners: &[&format!("SASL_PLAINTEXT://{address}")],
        properties: BROKER_WITH_ACLS,
        ..BrokerOptions::default()
    });
    let mut deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    sign_in(&mut deployment, &address);
    deployment.set("PIN_CONSUMER_LANES", "1");
    let topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send(&topic, &[event(Uuid::max(), 1)]).await;
    let prefix = &deployment.prefix;
    let group_problem = format!("group {prefix}pin-engagement-views: GroupAuthorizationFailed");
    let topic_problem = format!("topic {topic}: TopicAuthorizationFailed");

    let consumer = deployment.start("views").await;
    let api = deployment.start("api,views").await;
    consumer.wait_for_readiness(503, &topic_problem).await;
    // The API still works, so this instance stays in its load balancer.
    api.wait_for_readiness(200, &topic_problem).await;
    drop(api);
    assert!(consumer.log().contains(&topic_problem));
    deployment.wait_for_problem("Kafka refuses access to these topics").await;

    // The right to write includes the right to see the topic, but not to read it.
    broker.allow("User:pin", &[&format!("TOPIC {prefix} WRITE")]);
    deployment.wait_for_problem(&topic_problem).await;
    consumer.wait_for_readiness(503, &topic_problem).await;

    broker.allow("User:pin", &[&format!("TOPIC {prefix} READ")]);
    consumer.wait_for_readiness(503, &group_problem).await;
    assert!(consumer.log().contains(&group_problem));
    assert!(consumer.metric(r#"pin_worker_failing_seconds{worker="views"}"#).await > Some(0.0));

    broker.allow("User:pin", &[&format!("GROUP {prefix} READ")]);
    deployment.wait_until_counted(1).await;
    consumer.wait_for_readiness(200, "ready").await;
}
