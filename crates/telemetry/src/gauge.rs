use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;

/// A gauge with its values at the moment of one scrape. A value that is not known is left out.
#[derive(Clone, Debug)]
pub struct Gauge {
    name: &'static str,
    help: &'static str,
    values: Values,
}

#[derive(Clone, Debug)]
enum Values {
    Single(Option<i64>),
    Labelled { labels: Vec<&'static str>, values: Vec<(&'static str, i64)> },
}

impl Gauge {
    pub fn single(name: &'static str, help: &'static str, value: Option<i64>) -> Self {
        Self { name, help, values: Values::Single(value) }
    }

    /// A gauge with one series for each value of `label`.
    pub fn labelled(
        name: &'static str,
        help: &'static str,
        label: &'static str,
        values: impl IntoIterator<Item = (&'static str, i64)>,
    ) -> Self {
        Self {
            name,
            help,
            values: Values::Labelled { labels: vec![label], values: values.into_iter().collect() },
        }
    }

    /// Gives the label a second name.
    #[must_use]
    pub fn also_labelled(mut self, label: &'static str) -> Self {
        if let Values::Labelled { labels, .. } = &mut self.values {
            labels.push(label);
        }
        self
    }
}

impl Collector for Gauge {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let mut metric = encoder.encode_descriptor(self.name, self.help, None, MetricType::Gauge)?;
        match &self.values {
            Values::Single(value) => value.iter().try_for_each(|value| metric.encode_gauge(value)),
            Values::Labelled { labels, values } => values.iter().try_for_each(|(label_value, value)| {
                let pairs = Vec::from_iter(labels.iter().map(|&label| (label, *label_value)));
                metric.encode_family(&pairs)?.encode_gauge(value)
            }),
        }
    }
}
