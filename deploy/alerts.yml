# Prometheus rules. Every instance reports the lag of all consumers, or none if it cannot measure it. The rules
# take the highest value, so that no instance can silence them. `runbook` is a section of the manual.
groups:
  - name: pin-engagement
    rules:
      - alert: PinOutboxLag
        expr: max without (instance, pod) (pin_outbox_lag_seconds) > 60
        for: 30s
        labels: {severity: page}
        annotations:
          summary: An event has waited in the outbox for over a minute
          runbook: docs/watching.md#pinoutboxlag
      - alert: PinRoleMissing
        expr: max without (instance, pod) (pin_work_overdue_seconds) > 0
        for: 10s
        labels: {severity: page}
        annotations:
          summary: "No instance does the work of role {{ $labels.role }}"
          runbook: docs/watching.md#pinrolemissing
      - alert: PinConsumerStale
        expr: |
          max without (instance, pod) (pin_consumer_unread_seconds)
          > max without (instance, pod) (pin_consumer_promised_lag_seconds)
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.consumer }} is further behind than it promises"
          runbook: docs/watching.md#pinconsumerstale
      - alert: PinCountersDrifted
        expr: max without (instance, pod) (pin_counters_drifted) > 0
        labels: {severity: page}
        annotations:
          summary: Counters are wrong or lost
          runbook: docs/watching.md#pincountersdrifted
      - alert: PinCountersUnproved
        expr: min without (instance, pod) (pin_counters_proof_age_seconds) > 2 * 86400
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Nothing has proved the counters right for two days
          runbook: docs/watching.md#pincountersunproved
      - alert: PinDeadLetters
        expr: max without (instance, pod) (pin_dead_letters_open) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.consumer }} has open dead letters"
          runbook: docs/watching.md#pindeadletters
      - alert: PinRecordsLost
        expr: max without (instance, pod) (pin_records_expired) > 0
        labels: {severity: page}
        annotations:
          summary: "Kafka deleted records before {{ $labels.consumer }} read them"
          runbook: docs/watching.md#pinrecordslost
      - alert: PinLogChanged
        expr: |
          sum without (instance, pod) (
            increase(pin_consumer_log_changes_total[1h]) > 0
            or (pin_consumer_log_changes_total > 0 unless pin_consumer_log_changes_total offset 1h)
          )
        labels: {severity: ticket}
        annotations:
          summary: "Kafka has lost or replaced records that {{ $labels.consumer }} had read"
          runbook: docs/watching.md#pinlogchanged
      - alert: PinWorkerFailing
        expr: pin_worker_failing_seconds > 120
        labels: {severity: page}
        annotations:
          summary: "Every step of {{ $labels.worker }} has failed for 2 minutes"
          runbook: docs/watching.md#pinworkerfailing
      - alert: PinApiErrors
        # This is for each operation, so that many good reads cannot hide the failure of all writes.
        expr: |
          sum without (instance, pod, status) (rate(pin_http_requests_total{status=~"5..", status!="501"}[5m]))
          / sum without (instance, pod, status) (rate(pin_http_requests_total[5m])) > 0.05
          and sum without (instance, pod, status) (increase(pin_http_requests_total{status=~"5..", status!="501"}[5m])) > 5
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "Over 5% of the {{ $labels.operation }} requests fail"
          runbook: docs/watching.md#pinapierrors
      - alert: PinTopicMissing
        expr: max without (instance, pod) (pin_topics_missing) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A topic does not exist, or no ACL lets the service see it
          runbook: docs/watching.md#pintopicmissing
      - alert: PinPartitionOffline
        expr: max without (instance, pod) (pin_partitions_without_leader) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A partition has no leader
          runbook: docs/watching.md#pinpartitionoffline
      - alert: PinTopicUnsafe
        expr: max without (instance, pod) (pin_topics_unsafe) > 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: A topic can lose records that Kafka has acknowledged
          runbook: docs/watching.md#pintopicunsafe
      - alert: PinAdjustmentsLost
        expr: max without (instance, pod) (pin_adjustments_lost) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A restore has taken adjustments out of the counters
          runbook: docs/watching.md#pinadjustmentslost
      - alert: PinErasureStalled
        expr: max without (instance, pod) (pin_erasures_stalled) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: An erasure has begun, and does not finish
          runbook: docs/watching.md#pinerasurestalled
      - alert: PinDevStats
        expr: max without (instance, pod) (pin_dev_stats_problems) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: ClickHouse fails, differs from the ledger, or still holds an erased person
          runbook: docs/watching.md#pindevstats
      - alert: PinDependencyDown
        expr: pin_dependency_up == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.dependency }} does not answer"
          runbook: docs/watching.md#pindependencydown
      - alert: PinAbsent
        expr: absent(pin_dependency_up)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No instance reports, so the other alerts are blind
          runbook: docs/watching.md#pinabsent
