rule_files: [alerts.yml]
tests:
  - name: the outbox pages after a minute, although one instance of an older release still reports 0
    interval: 1m
    input_series:
      - {series: 'pin_outbox_lag_seconds{instance="a"}', values: 0+60x10}
      - {series: 'pin_outbox_lag_seconds{instance="b"}', values: 0x10}
    alert_rule_test:
      - alertname: PinOutboxLag
        eval_time: 1m
        exp_alerts: []
      - alertname: PinOutboxLag
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: An event has waited in the outbox for over a minute
              runbook: docs/watching.md#pinoutboxlag

  - name: each consumer is held to its own promise
    interval: 1m
    input_series:
      - {series: 'pin_consumer_unread_seconds{consumer="views"}', values: 0+60x10}
      - {series: 'pin_consumer_unread_seconds{consumer="crm"}', values: 0+60x10}
      - {series: 'pin_consumer_promised_lag_seconds{consumer="views"}', values: 60x10}
      - {series: 'pin_consumer_promised_lag_seconds{consumer="crm"}', values: 300x10}
    alert_rule_test:
      - alertname: PinConsumerStale
        eval_time: 1m
        exp_alerts: []
      - alertname: PinConsumerStale
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, consumer: views}
            exp_annotations:
              summary: views is further behind than it promises
              runbook: docs/watching.md#pinconsumerstale
      - alertname: PinConsumerStale
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, consumer: views}
            exp_annotations:
              summary: views is further behind than it promises
              runbook: docs/watching.md#pinconsumerstale
          - exp_labels: {severity: page, consumer: crm}
            exp_annotations:
              summary: crm is further behind than it promises
              runbook: docs/watching.md#pinconsumerstale

  - name: without a relay, that role is named and no consumer
    interval: 1m
    input_series:
      - {series: 'pin_outbox_lag_seconds', values: 0+60x10}
      - {series: 'pin_work_overdue_seconds{role="relay"}', values: 0+60x10}
      - {series: 'pin_work_overdue_seconds{role="jobs"}', values: 0x10}
      - {series: 'pin_consumer_unread_seconds{consumer="views"}', values: 0x10}
      - {series: 'pin_consumer_promised_lag_seconds{consumer="views"}', values: 60x10}
    alert_rule_test:
      - alertname: PinConsumerStale
        eval_time: 9m
        exp_alerts: []
      - alertname: PinRoleMissing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: page, role: relay}
            exp_annotations:
              summary: No instance does the work of role relay
              runbook: docs/watching.md#pinrolemissing

  - name: drift pages, and an old proof opens a ticket
    interval: 1m
    input_series:
      - {series: 'pin_counters_drifted', values: 0 1}
      - {series: 'pin_counters_proof_age_seconds', values: 172000+60x90}
    alert_rule_test:
      - alertname: PinCountersDrifted
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Counters are wrong or lost
              runbook: docs/watching.md#pincountersdrifted
      - alertname: PinCountersUnproved
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Nothing has proved the counters right for two days
              runbook: docs/watching.md#pincountersunproved

  - name: one open dead letter is enough
    interval: 1m
    input_series:
      - {series: 'pin_dead_letters_open{consumer="crm"}', values: 0 1 0}
    alert_rule_test:
      - alertname: PinDeadLetters
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: ticket, consumer: crm}
            exp_annotations:
              summary: crm has open dead letters
              runbook: docs/watching.md#pindeadletters
      - alertname: PinDeadLetters
        eval_time: 2m
        exp_alerts: []

  - name: a loss pages until it is mended or accepted
    interval: 1m
    input_series:
      - {series: 'pin_records_expired{consumer="views"}', values: 0x9 5x200 0}
    alert_rule_test:
      - alertname: PinRecordsLost
        eval_time: 9m
        exp_alerts: []
      - alertname: PinRecordsLost
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, consumer: views}
            exp_annotations:
              summary: Kafka deleted records before views read them
              runbook: docs/watching.md#pinrecordslost
      - alertname: PinRecordsLost
        eval_time: 211m
        exp_alerts: []

  - name: an erasure that takes a few minutes is no ticket, and one that stays unfinished is
    interval: 1m
    input_series:
      - {series: 'pin_erasures_stalled', values: 1x16}
    alert_rule_test:
      - alertname: PinErasureStalled
        eval_time: 14m
        exp_alerts: []
      - alertname: PinErasureStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: An erasure has begun, and does not finish
              runbook: docs/watching.md#pinerasurestalled

  - name: a blip pages nobody, and an outage or silence does
    interval: 1m
    input_series:
      - {series: 'pin_dependency_up{dependency="kafka", exported_service="kafka", service="pin"}', values: 1 0 1 0 0 0 stale}
    alert_rule_test:
      - alertname: PinDependencyDown
        eval_time: 1m
        exp_alerts: []
      - alertname: PinDependencyDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page, dependency: kafka, exported_service: kafka, service: pin}
            exp_annotations:
              summary: kafka does not answer
              runbook: docs/watching.md#pindependencydown
      - alertname: PinAbsent
        eval_time: 5m
        exp_alerts: []
      - alertname: PinAbsent
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No instance reports, so the other alerts are blind
              runbook: docs/watching.md#pinabsent

  - name: a changed log opens a ticket
    interval: 1m
    input_series:
      - {series: 'pin_consumer_log_changes_total{consumer="views"}', values: 0x5 1x5}
    alert_rule_test:
      - alertname: PinLogChanged
        eval_time: 4m
        exp_alerts: []
      - alertname: PinLogChanged
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: ticket, consumer: views}
            exp_annotations:
              summary: Kafka has lost or replaced records that views had read
              runbook: docs/watching.md#pinlogchanged

  - name: a worker pages only if it does not recover
    interval: 1m
    input_series:
      - {series: 'pin_worker_failing_seconds{worker="closer"}', values: 0 60 0 60 120 180}
    alert_rule_test:
      - alertname: PinWorkerFailing
        eval_time: 4m
        exp_alerts: []
      - alertname: PinWorkerFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page, worker: closer}
            exp_annotations:
              summary: Every step of closer has failed for 2 minutes
              runbook: docs/watching.md#pinworkerfailing

  - name: failing writes page, however many reads succeed
    interval: 1m
    input_series:
      - {series: 'pin_http_requests_total{operation="getViewStats",status="200"}', values: 0+10000x15}
      - {series: 'pin_http_requests_total{operation="getViewStats",status="503"}', values: 0+10x15}
      - {series: 'pin_http_requests_total{operation="createSelection",status="503"}', values: 0x5 10+10x9}
    alert_rule_test:
      - alertname: PinApiErrors
        eval_time: 5m
        exp_alerts: []
      - alertname: PinApiErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: page, operation: createSelection}
            exp_annotations:
              summary: Over 5% of the createSelection requests fail
              runbook: docs/watching.md#pinapierrors

  - name: a topic that is missing at the first start pages nobody, and one that stays missing does
    interval: 1m
    input_series:
      - {series: 'pin_topics_missing', values: 6 0 1 1 1 1}
    alert_rule_test:
      - alertname: PinTopicMissing
        eval_time: 1m
        exp_alerts: []
      - alertname: PinTopicMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A topic does not exist, or no ACL lets the service see it
              runbook: docs/watching.md#pintopicmissing

  - name: an election pages nobody, and a partition that stays without a leader does
    interval: 1m
    input_series:
      - {series: 'pin_partitions_without_leader', values: 2 0 1 1 1 1}
    alert_rule_test:
      - alertname: PinPartitionOffline
        eval_time: 1m
        exp_alerts: []
      - alertname: PinPartitionOffline
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A partition has no leader
              runbook: docs/watching.md#pinpartitionoffline

  - name: an unsafe topic and a lost adjustment alert until they are dealt with
    interval: 1m
    input_series:
      - {series: 'pin_topics_unsafe', values: 1 1 1 1 0}
      - {series: 'pin_adjustments_lost', values: 2 2 2 2 0}
    alert_rule_test:
      - alertname: PinTopicUnsafe
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: A topic can lose records that Kafka has acknowledged
              runbook: docs/watching.md#pintopicunsafe
      - alertname: PinAdjustmentsLost
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A restore has taken adjustments out of the counters
              runbook: docs/watching.md#pinadjustmentslost
      - alertname: PinAdjustmentsLost
        eval_time: 4m
        exp_alerts: []

  - name: a problem with ClickHouse that lasts
    interval: 1m
    input_series:
      - {series: 'pin_dev_stats_problems', values: 1+0x16}
    alert_rule_test:
      - alertname: PinDevStats
        eval_time: 14m
        exp_alerts: []
      - alertname: PinDevStats
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: ClickHouse fails, differs from the ledger, or still holds an erased person
              runbook: docs/watching.md#pindevstats
