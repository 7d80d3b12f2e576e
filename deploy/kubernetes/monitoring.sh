#!/bin/sh
# Prints the objects for the Prometheus Operator, with the rules of alerts.yml. Pipe them into `kubectl apply -f -`.
# If your Prometheus selects such objects by a label, add that label to both.
set -eu

cat <<'END'
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: pin-engagement
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pin-engagement}
  podMetricsEndpoints:
    - {port: admin, path: /metrics, interval: 15s}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: pin-engagement
spec:
END
sed 's/^/  /' "$(dirname "$0")/../alerts.yml"
