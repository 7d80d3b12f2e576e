//! Personal data stays out of the places that an erasure has cleaned or cannot reach, and looking for it is cheap.

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::json;
use system_tests::selections::{self, OwnedSelection};
use system_tests::views::{RAW_VIEWS, TOPIC, VIEWS_PATH, event, time_in, view_by, with};
use system_tests::{Deployment, token, wait_until};
use time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;
use uuid::Uuid;

const FLAT: Uuid = Uuid::from_u128(1);
const PERSON: Uuid = Uuid::from_u128(0x6f1d2c3b_8a4e_4b6f_9c1d_2e3f4a5b6c7d);

#[tokio::test]
async fn events_from_a_clock_that_is_ahead_do_not_outlive_an_erasure() {
    for knows_kafka in [true, false] {
        let deployment = Deployment::new().await;
        deployment.run("migrate").await;
        let topic = deployment.create_topic(TOPIC).await;
        let producer = deployment.kafka.producer(&[]);
        for ahead in [Duration::minutes(2), Duration::hours(3)] {
            let view = with(view_by(PERSON, FLAT, Duration::ZERO), "OccurredAt", time_in(ahead));
            let invalid = with(view.clone(), "DurationSeconds", -1);
            // The same clock gives Kafka's timestamp, which the broker refuses beyond an hour.
            let timestamp = (time::OffsetDateTime::now_utc() + Duration::minutes(2)).unix_timestamp() * 1000;
            for payload in [view.to_string(), invalid.to_string()] {
                let record = rdkafka::producer::FutureRecord::<(), _>::to(&topic)
                    .timestamp(timestamp)
                    .payload(&payload);
                producer.send(record, std::time::Duration::from_secs(60)).await.unwrap();
            }
        }
        let mut erase = deployment.command(&format!("users erase {PERSON}"));
        if !knows_kafka {
            erase.env_remove("PIN_KAFKA_BROKERS");
        }
        assert!(erase.output().await.unwrap().status.success());
        // Its holder may be an instance that cannot reach Kafka.
        deployment
            .sql("INSERT INTO engagement.leases VALUES ('erasures', gen_random_uuid(), '2999-01-01Z')")
            .await;

        let api = deployment.serve("api,relay,views,popularity --consumer-lanes 1").await;
        deployment.wait_until_consumed_by("popularity").await;
        let export = deployment.run(&format!("users export {PERSON}")).await.json_with_status(0);
        assert_eq!([&export["popularityViews"], &export["deadLetters"]], [&json!([]); 2]);

        deployment.wait_until_consumed_by("decisions").await;
        let unsealed = "SELECT count(*) FROM engagement.erasures WHERE topic_ends IS NULL";
        wait_until("the tombstone has its offsets", async || deployment.number(unsealed).await == 0).await;
        deployment.send_views(&[view_by(PERSON, FLAT, Duration::ZERO)]).await;
        api.wait_for_week(FLAT, 1, 1).await;
    }
}

#[tokio::test]
async fn neither_a_log_nor_an_error_quotes_a_value_or_a_password() {
    let mut deployment = Deployment::new().await;
    let topic = deployment.create_topic(&selections::topic("created")).await;
    let mut instance = deployment.serve("api,actions").await;
    let created = selections::event(OwnedSelection::random(), 1, "New");
    deployment.kafka.send(&topic, &[with(created, "OwnerId", "ann@example.com")]).await;
    instance.wait_for_log("dead letters").await;
    deployment.sql("ALTER TABLE selections.selections ADD CHECK (name = '')").await;
    OwnedSelection::random().create_request(&instance, "ann@example.com").await.expect_status(500);
    assert!(!instance.log().contains("example.com"), "{}", instance.log());

    let port = local_services::reserve_port().unwrap();
    for (password, status) in [("Kq7@Zebra9", 1), ("Kq7@Zebra9/", 2)] {
        deployment.set("PIN_DATABASE_URL", &format!("postgres://pin:{password}@127.0.0.1:{port}/pin"));
        let output = deployment.run("migrate").await;
        assert!(output.status == status && !output.stderr.contains("Zebra9"), "{output:?}");
    }
}

#[tokio::test]
async fn large_invalid_records_full_of_digits_need_no_more_memory_than_other_text() {
    let peak_megabytes = async |word: fn() -> String| {
        let deployment = Deployment::new().await;
        deployment.run("migrate").await;
        deployment.report(&format!("users erase {PERSON}")).await;
        deployment.create_topic(TOPIC).await;
        let record = || json!(Vec::from_iter((0..3500).map(|_| word())).join(" "));
        deployment.send_views(&[record(), record(), record(), event(FLAT, 1)]).await;
        let consumer = deployment.serve("views --consumer-lanes 1").await;
        deployment.wait_until_counted(1).await;
        consumer.peak_megabytes()
    };
    let with_text = peak_megabytes(|| "z".repeat(256)).await;
    let with_digits = peak_megabytes(|| (0..8).map(|_| Uuid::new_v4().simple().to_string()).collect()).await;
    assert!(with_digits < with_text * 3 / 2, "{with_digits} MB against {with_text} MB");
}

#[tokio::test]
async fn clients_that_read_a_large_export_slowly_hold_no_connection() {
    let deployment = Deployment::new().await;
    let mut api = deployment.serve("api --database-connections 4").await;
    deployment
        .sql(&format!(
            "INSERT INTO {RAW_VIEWS} SELECT gen_random_uuid(), '{FLAT}', '{PERSON}', NULL, now(), now(), 0, now()
             FROM generate_series(1, 30000)"
        ))
        .await;

    let begin_export = async |_| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(4096).unwrap();
        let mut stream =
            socket.connect(api.api_url.trim_start_matches("http://").parse().unwrap()).await.unwrap();
        let request = format!(
            "GET /api/internal/users/{PERSON}/personal-data HTTP/1.1\r\nHost: api\r\nAuthorization: Bearer {}\r\n\r\n",
            token("a-service", "users.personal-data")
        );
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut status_line = [0; 12];
        stream.read_exact(&mut status_line).await.unwrap();
        assert_eq!(&status_line, b"HTTP/1.1 200");
        stream
    };
    let slow_readers = join_all((0..5).map(begin_export)).await;

    let opening = json!({"propertyObjectId": FLAT});
    api.request("POST", VIEWS_PATH).as_user(PERSON).json(opening).await.expect_status(201);
    assert_eq!(api.get_admin("/health/ready").await.status, 200);
    drop(slow_readers);
    api.stop(Signal::SIGTERM).await;
}
