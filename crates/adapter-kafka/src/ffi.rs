//! Direct calls to librdkafka, for what rdkafka's safe interface cannot do.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::ops::Range;
use std::ptr;

use messaging::access_token::AccessToken;
use messaging::consuming::{Header, Partition};
use rdkafka::TopicPartitionList;
use rdkafka::bindings::{
    rd_kafka_flush, rd_kafka_get_watermark_offsets, rd_kafka_header_get_all, rd_kafka_message_headers,
    rd_kafka_msg_partitioner_consistent, rd_kafka_msg_partitioner_fnv1a, rd_kafka_msg_partitioner_murmur2,
    rd_kafka_oauthbearer_set_token, rd_kafka_pause_partitions, rd_kafka_resume_partitions,
};
use rdkafka::client::{Client, ClientContext};
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::KafkaResult;
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as OK;
use secrecy::ExposeSecret;

/// A message's headers. rdkafka's own iterator panics on a name that is not UTF-8.
pub(crate) fn headers(message: &BorrowedMessage<'_>) -> Vec<Header> {
    let mut list = ptr::null_mut();
    // SAFETY: the message is alive, and owns the header list that `list` will point to.
    if unsafe { rd_kafka_message_headers(message.ptr(), &mut list) } != OK {
        return Vec::new();
    }
    let header_at = |index| {
        let mut name = ptr::null();
        let mut value = ptr::null();
        let mut size = 0;
        // SAFETY: on success, `name` is a C string and `value` is null or has `size` bytes. Both
        // live as long as the message, and are copied here.
        unsafe {
            if rd_kafka_header_get_all(list, index, &mut name, &mut value, &mut size) != OK {
                return None;
            }
            Some(Header {
                name: CStr::from_ptr(name).to_bytes().to_vec(),
                value: (!value.is_null()).then(|| std::slice::from_raw_parts(value.cast(), size).to_vec()),
            })
        }
    };
    (0..).map_while(header_at).collect()
}

/// The offsets that a partition holds, as cached from the latest fetch, or zeros if they are unknown. rdkafka only
/// offers a call that asks the broker, and that request would have to wait for the current fetch.
pub(crate) fn watermarks(consumer: &BaseConsumer<impl ConsumerContext>, partition: &Partition) -> Range<i64> {
    let Ok(topic) = CString::new(&*partition.topic) else { return 0..0 };
    let mut low = 0;
    let mut high = 0;
    // SAFETY: the client is alive, and the other pointers point to local variables.
    unsafe {
        rd_kafka_get_watermark_offsets(
            consumer.client().native_ptr(),
            topic.as_ptr(),
            partition.index,
            &mut low,
            &mut high,
        );
    }
    low.max(0)..high.max(0)
}

/// Stops a producer from sending to these partitions. rdkafka offers this only for consumers.
pub(crate) fn pause(client: &Client<impl ClientContext>, partitions: &TopicPartitionList) -> KafkaResult<()> {
    // SAFETY: the client and the list are alive. The call reports its errors in the list.
    unsafe { rd_kafka_pause_partitions(client.native_ptr(), partitions.ptr()) };
    partitions.elements().iter().try_for_each(|partition| partition.error())
}

pub(crate) fn resume(
    client: &Client<impl ClientContext>,
    partitions: &TopicPartitionList,
) -> KafkaResult<()> {
    // SAFETY: as in `pause`. Resuming does not wake the thread that sends, but a flush without a wait does.
    unsafe {
        rd_kafka_resume_partitions(client.native_ptr(), partitions.ptr());
        rd_kafka_flush(client.native_ptr(), 0);
    }
    partitions.elements().iter().try_for_each(|partition| partition.error())
}

/// Sets the token and the SASL extensions for the next authentication.
pub(crate) fn set_oauth_token(
    client: &Client<impl ClientContext>,
    token: &AccessToken,
    extensions: &[(String, String)],
) -> Result<(), String> {
    let c_string = |text: &str| CString::new(text).map_err(|_| "it has a NUL character");
    let value = c_string(token.secret.expose_secret())?;
    let words = extensions.iter().flat_map(|(name, value)| [c_string(name), c_string(value)]);
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let mut pointers = Vec::from_iter(words.iter().map(|word| word.as_ptr()));
    let mut error = [0; 256];

    // SAFETY: the client is alive, and the strings are copied. The call writes a C string into `error`, or nothing.
    unsafe {
        let result = rd_kafka_oauthbearer_set_token(
            client.native_ptr(),
            value.as_ptr(),
            token.expires_at.unix_timestamp() * 1000,
            // The broker takes the principal from the token.
            c"pin-engagement".as_ptr(),
            pointers.as_mut_ptr(),
            pointers.len(),
            error.as_mut_ptr(),
            error.len(),
        );
        if result == OK { Ok(()) } else { Err(CStr::from_ptr(error.as_ptr()).to_string_lossy().into()) }
    }
}

/// One of librdkafka's hash functions from a key to a partition.
#[derive(Clone, Copy)]
pub(crate) enum Partitioner {
    Crc32,
    Murmur2,
    Fnv1a,
}

impl Partitioner {
    /// `name` is the value of the property `partitioner`.
    pub(crate) fn named(name: Option<&str>) -> Self {
        match name.map(|name| name.trim_end_matches("_random")) {
            Some("murmur2") => Self::Murmur2,
            Some("fnv1a") => Self::Fnv1a,
            _ => Self::Crc32,
        }
    }

    pub(crate) fn partition(self, key: &[u8], partition_count: i32) -> i32 {
        assert!(partition_count > 0);
        let hash = match self {
            Self::Crc32 => rd_kafka_msg_partitioner_consistent,
            Self::Murmur2 => rd_kafka_msg_partitioner_murmur2,
            Self::Fnv1a => rd_kafka_msg_partitioner_fnv1a,
        };
        // SAFETY: these three functions read only the key and the count, by which they divide.
        unsafe {
            hash(
                ptr::null(),
                key.as_ptr().cast(),
                key.len(),
                partition_count,
                ptr::null_mut(),
                ptr::null_mut(),
            )
        }
    }
}
