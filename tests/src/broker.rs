use std::fs::File;
use std::net::TcpStream;
use std::process::Command;
use std::sync::LazyLock;

use local_services::{Sandbox, reserve_port};
use nix::sys::signal::Signal;
use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::kafka::PARTITIONS;
use crate::{KafkaClient, Link};

const CLUSTER_ID: &str = "cGluLWVuZ2FnZW1lbnQtdA";
const PROPERTIES_FILE: &str = "properties";
const CLUSTER_PROPERTIES: &str = include_str!("../kafka-cluster.properties");
/// A test's broker lives for seconds, so these options save on start-up and not on throughput.
const JAVA_OPTIONS: [&str; 6] = [
    "-Xmx768m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
];

static CLASSPATH: LazyLock<String> = LazyLock::new(|| {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/jars"));
    let output = script.arg("kafka").output().unwrap();
    assert!(output.status.success(), "Kafka's jars are missing: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
});

/// An Apache Kafka node that the tests start on the loopback interface.
pub struct Broker {
    sandbox: Sandbox,
    pub address: String,
}

/// Three brokers, with a replication factor of 3 and `min.insync.replicas=2`. The controller is a fourth
/// node, so any of the brokers may crash.
pub struct Cluster {
    /// Their node ids are 1, 2 and 3.
    pub brokers: [Broker; 3],
    pub address: String,
    /// Their listeners for SASL, if the properties enable that.
    pub sasl_address: String,
    _controller: Broker,
}

impl Cluster {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// `properties` override those of every node.
    pub fn start_with(properties: &[&str]) -> Self {
        let properties = [&[CLUSTER_PROPERTIES], properties].concat().join("\n");
        let controller_address = new_address();
        let voters = format!("controller.quorum.voters=9@{controller_address}");
        let listener = format!("listeners=CONTROLLER://{controller_address}");
        let mut controller = Broker::format(
            controller_address.clone(),
            &[&properties, "process.roles=controller", "node.id=9", &voters, &listener],
            &[],
        );
        controller.launch(|| TcpStream::connect(&controller_address).is_ok());

        let sasl_addresses = [(); 3].map(|()| new_address());
        let start_broker = |node_id: usize| {
            let address = new_address();
            let mut listener = format!("listeners=PLAINTEXT://{address}");
            if properties.contains("sasl.enabled.mechanisms") {
                listener += &format!(",SASL_PLAINTEXT://{}", sasl_addresses[node_id - 1]);
            }
            let node_id = format!("node.id={node_id}");
            let mut broker = Broker::format(address, &[&properties, &node_id, &voters, &listener], &[]);
            broker.restart();
            broker
        };
        let brokers = std::thread::scope(|scope| {
            let threads = [1, 2, 3].map(|node_id| scope.spawn(move || start_broker(node_id)));
            threads.map(|thread| thread.join().unwrap())
        });
        let address = brokers.each_ref().map(|broker| broker.address.as_str()).join(",");
        Self { brokers, address, sasl_address: sasl_addresses.join(","), _controller: controller }
    }
}

fn new_address() -> String {
    format!("127.0.0.1:{}", reserve_port().unwrap())
}

/// What a test adds to the default configuration of a broker.
#[derive(Default)]
pub struct BrokerOptions<'a> {
    pub listeners: &'a [&'a str],
    /// Lines for the properties file.
    pub properties: &'a [&'a str],
    /// Arguments for `kafka-storage format`.
    pub format_arguments: &'a [&'a str],
    /// A Java file in the tests' folder, whose class a property names.
    pub plugin: Option<&'a str>,
}

impl Broker {
    pub fn start() -> Self {
        Self::start_with(BrokerOptions::default())
    }

    pub fn start_with(options: BrokerOptions) -> Self {
        Self::start_at(new_address(), options)
    }

    /// Starts a broker that every client reaches through the link.
    pub fn start_behind_link(properties: &[&str]) -> (Self, Link) {
        let address = new_address();
        let link = Link::to(&address);
        let advertised = format!("advertised.listeners=PLAINTEXT://{}", link.address);
        let properties = [properties, &[&advertised]].concat();
        (Self::start_at(address, BrokerOptions { properties: &properties, ..BrokerOptions::default() }), link)
    }

    fn start_at(address: String, options: BrokerOptions) -> Self {
        let controller = new_address();
        let default_listeners = format!("listeners=PLAINTEXT://{address},CONTROLLER://{controller}");
        let listeners = [&[default_listeners.as_str()], options.listeners].concat().join(",");
        let voters = format!("controller.quorum.voters=1@{controller}");
        let properties = [options.properties, &[&voters, &listeners]].concat();
        let mut broker = Self::format(address, &properties, options.format_arguments);
        if let Some(plugin) = options.plugin {
            let mut javac = Command::new("javac");
            javac.args(["-cp", &CLASSPATH, "-d"]).arg(broker.sandbox.folder()).arg(plugin);
            assert!(javac.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success());
        }
        broker.restart();
        broker
    }

    /// Writes the node's configuration and formats its storage. A later property overrides an earlier one.
    fn format(address: String, properties: &[&str], format_arguments: &[&str]) -> Self {
        let node = Self { sandbox: Sandbox::new("kafka", Signal::SIGKILL).unwrap(), address };
        let text = [&[include_str!("../kafka.properties"), "log.dirs=data"], properties].concat().join("\n");
        std::fs::write(node.sandbox.folder().join(PROPERTIES_FILE), text).unwrap();

        let mut command = node.java("kafka.tools.StorageTool");
        command.args(["format", "--cluster-id", CLUSTER_ID, "--config", PROPERTIES_FILE]);
        let output = command.args(format_arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        node
    }

    /// Grants ACLs. A rule is a resource type, a name prefix and operations, as in `TOPIC pin. READ WRITE`.
    pub fn allow(&self, principal: &str, rules: &[&str]) {
        let mut command = self.java(concat!(env!("CARGO_MANIFEST_DIR"), "/Allow.java"));
        let output = command.args([&self.address, principal]).args(rules).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Creates a topic, and makes the broker hang as on a stalled disk: it has told its clients that it leads
    /// the partitions, but has not created all of them. The returned function lets it go on.
    pub async fn create_topic_and_stall(&self, topic: &str) -> impl FnOnce() {
        // The broker hangs in another topic of the same request. It takes the partitions in the order of a
        // hash table, and with this many, one of them comes before the last of `topic`.
        const OTHER_TOPIC: &str = "stalled";
        const OTHER_PARTITIONS: i32 = 64;
        let mut pipes = Vec::new();
        for partition in 0..OTHER_PARTITIONS {
            let folder = self.sandbox.folder().join(format!("data/{OTHER_TOPIC}-{partition}"));
            std::fs::create_dir(&folder).unwrap();
            // The broker reads this file, and reading a named pipe ends only when its writer closes it.
            let path = folder.join("leader-epoch-checkpoint");
            mkfifo(&path, Mode::S_IRWXU).unwrap();
            let writer = File::options().read(true).write(true).open(&path).unwrap();
            pipes.push((path, writer));
        }
        let topics = [(OTHER_TOPIC, OTHER_PARTITIONS), (topic, PARTITIONS)];
        KafkaClient::new(&self.address).create_topics_together(&topics).await;

        move || {
            for (path, _) in &pipes {
                std::fs::remove_file(path).unwrap();
                File::create(path).unwrap();
            }
        }
    }

    pub fn crash(&mut self) {
        self.sandbox.kill();
    }

    /// Crashes the broker, and copies one of its folders over another. Its data is in `data`.
    pub fn crash_and_copy(&mut self, from: &str, to: &str) {
        self.crash();
        _ = std::fs::remove_dir_all(self.sandbox.folder().join(to));
        let status = Command::new("cp").args(["-a", from, to]).current_dir(self.sandbox.folder()).status();
        assert!(status.unwrap().success());
    }

    pub fn restart(&mut self) {
        self.crash();
        let client = KafkaClient::new(&self.address);
        self.launch(|| client.is_reachable());
    }

    fn launch(&mut self, is_ready: impl FnMut() -> bool) {
        let mut server = self.java("kafka.Kafka");
        self.sandbox.start(server.arg(PROPERTIES_FILE), is_ready).unwrap();
    }

    /// `eatmydata` turns `fsync` off. Kafka flushes several files for each new partition, and the tests create
    /// thousands. A crashed broker loses nothing by it, because the kernel still has what was written.
    fn java(&self, class: &str) -> Command {
        let mut java = Command::new("eatmydata");
        java.arg("java");
        let classpath = format!("{}:.", *CLASSPATH);
        java.current_dir(self.sandbox.folder()).args(JAVA_OPTIONS).args(["-cp", &classpath, class]);
        java
    }
}
